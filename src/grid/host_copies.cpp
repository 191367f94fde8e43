#include "grid/host_copies.hpp"

#include <cstring>

#include <sundog/view/host_threads.hpp>

namespace sundog::detail {
namespace {

template <class Move>
void for_each_element(const Copy& copy, std::byte* to, const std::byte* from, const Move& move) {
  // Copied out of `copy`, which the compiler must assume that any store of bytes may change.
  const Index<3> extents = copy.extents;
  const Index<3> to_strides = copy.to_strides;
  const Index<3> from_strides = copy.from_strides;
  for (std::int64_t i = 0; i < extents[0]; ++i) {
    for (std::int64_t j = 0; j < extents[1]; ++j) {
      std::byte* target = to + i * to_strides[0] + j * to_strides[1];
      const std::byte* source = from + i * from_strides[0] + j * from_strides[1];
      for (std::int64_t k = 0; k < extents[2]; ++k) {
        move(target + k * to_strides[2], source + k * from_strides[2]);
      }
    }
  }
}

/// Bytes is the element's size, or 0 for any.
template <std::size_t Bytes>
void copy_elements(const Copy& copy, std::int64_t bytes, std::byte* to, const std::byte* from) {
  for_each_element(copy, to, from, [bytes](std::byte* target, const std::byte* source) {
    std::memcpy(target, source, Bytes == 0 ? bytes : Bytes);
  });
}

void reflect_elements(const Copy& copy, std::int64_t bytes, std::byte* to, const std::byte* from) {
  for_each_element(copy, to, from, [&](std::byte* target, const std::byte* source) {
    std::memcpy(target, source, bytes);
    for (int pivot = 0; pivot < copy.pivot_count; ++pivot) {
      apply_op(CellOp::reflect, copy.cell, target, copy.pivots + pivot * bytes);
    }
  });
}

auto copy_loop(std::int64_t element_bytes) {
  switch (element_bytes) {
      // clang-format off
    case 1: return copy_elements<1>;
    case 2: return copy_elements<2>;
    case 4: return copy_elements<4>;
    case 8: return copy_elements<8>;
    case 12: return copy_elements<12>;
    case 16: return copy_elements<16>;
    case 32: return copy_elements<32>;
    case 64: return copy_elements<64>;
    default: return copy_elements<0>;
      // clang-format on
  }
}

}  // namespace

HostCopy::HostCopy(const Copy& copy)
    : cells_(copy.in_memory_order()), elements_(cells_), element_bytes_(copy.cell.bytes) {
  if (cells_.has_plain_rows()) {
    element_bytes_ *= cells_.extents[2];
    elements_.extents[2] = 1;
    elements_ = elements_.in_memory_order();
  }
  loop_ = copy.pivot_count > 0 ? reflect_elements : copy_loop(element_bytes_);
  // An element costs a cache line or more, and waking threads about as much as 4096 lines.
  large_ = elements_.extents.product() * divide_up(element_bytes_, 64) > 4096;
}

void HostCopy::run(std::byte* message) const {
  std::byte* to = cells_.to != nullptr ? cells_.to : message + cells_.message_offset;
  const std::byte* from = cells_.from != nullptr ? cells_.from : message + cells_.message_offset;
  if (large_) return run_threaded(to, from);
  loop_(elements_, element_bytes_, to, from);
}

void HostCopy::run_threaded(std::byte* to, const std::byte* from) const {
  const int axis = elements_.extents[0] > 1 ? 0 : elements_.extents[1] > 1 ? 1 : 2;
  fork(current_threads(), [&](int part, int parts) {
    const std::int64_t first = share_start(elements_.extents[axis], part, parts);
    Copy share = elements_;
    share.extents[axis] = share_start(elements_.extents[axis], part + 1, parts) - first;
    loop_(share, element_bytes_, to + first * share.to_strides[axis],
          from + first * share.from_strides[axis]);
  });
}

void HostCopy::combine(std::byte* message, CellOp op) const {
  const std::byte* from = cells_.from != nullptr ? cells_.from : message + cells_.message_offset;
  for_each_element(cells_, cells_.to, from, [&](std::byte* target, const std::byte* source) {
    apply_op(op, cells_.cell, target, source);
  });
}

}  // namespace sundog::detail
