#include "grid/host_copies.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include <sundog/view/host_threads.hpp>

#include "grid/boxes.hpp"

namespace sundog::detail {
namespace {

constexpr std::int64_t stage_bytes = 4096;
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
    : elements_(copy.in_memory_order()), element_bytes_(copy.cell.bytes) {
  if (elements_.has_plain_rows()) {
    element_bytes_ *= elements_.extents[2];
    elements_.extents[2] = 1;
    elements_ = elements_.in_memory_order();
  }
  loop_ = copy.pivot_count > 0 ? reflect_elements : copy_loop(element_bytes_);
  const std::int64_t bytes = copy.extents.product() * copy.cell.bytes;
  const bool has_message = copy.to == nullptr || copy.from == nullptr;
  if (has_message && is_column() && bytes <= stage_bytes) staged_bytes_ = bytes;
}

bool HostCopy::is_column() const { return element_bytes_ < 64 && elements_.extents.product() > 16; }

void HostCopy::run(std::byte* message) const {
  std::byte* to = elements_.to != nullptr ? elements_.to : message + elements_.message_offset;
  const std::byte* from =
      elements_.from != nullptr ? elements_.from : message + elements_.message_offset;
  if (staged_bytes_ == 0) return loop_(elements_, element_bytes_, to, from);

  // A message's lines are in another core's cache. Wide accesses fetch many at once, where narrow
  // ones would wait for each in turn.
  alignas(64) std::byte stage[stage_bytes];
  if (elements_.to == nullptr) {
    loop_(elements_, element_bytes_, stage, from);
    std::memcpy(to, stage, staged_bytes_);
  } else {
    std::memcpy(stage, from, staged_bytes_);
    loop_(elements_, element_bytes_, to, stage);
  }
}

void combine_cells(const Copy& copy, const std::byte* message, CellOp op) {
  const std::byte* from = copy.from != nullptr ? copy.from : message + copy.message_offset;
  for_each_element(copy, copy.to, from, [&](std::byte* target, const std::byte* source) {
    apply_op(op, copy.cell, target, source);
  });
}

std::vector<Copy> HostCopyList::pieces_of(const Copy& copy) {
  // A column's piece stays in the first cache until the opposite face's has run.
  constexpr std::int64_t column_elements = 256;
  constexpr std::int64_t block_bytes = 64 << 10;
  const HostCopy column(copy);
  const std::int64_t cells =
      column.is_column()
          ? std::min(column_elements * column.cells_per_element(), stage_bytes / copy.cell.bytes)
          : block_bytes / copy.cell.bytes;
  const Box<3> whole({}, copy.extents);
  std::vector<Copy> pieces;
  for (const Box<3>& box : tiles(whole, leading_piece(whole, cells))) {
    const std::int64_t to = Cells{nullptr, whole, copy.to_strides}.offset(box.low);
    const std::int64_t from = Cells{nullptr, whole, copy.from_strides}.offset(box.low);
    Copy& piece = pieces.emplace_back(copy);
    piece.extents = box.extents();
    piece.message_offset += copy.to == nullptr ? to : from;
    if (copy.to != nullptr) piece.to += to;
    if (copy.from != nullptr) piece.from += from;
  }
  return pieces;
}

void HostCopyList::add(const Copy& copy, std::size_t message) {
  for (const Copy& piece : pieces_of(copy)) {
    pieces_.push_back({HostCopy(piece), message});
    lines_ += pieces_.back().copy.lines();
  }
}

void HostCopyList::sort() {
  std::ranges::sort(pieces_, std::less<>(),
                    [](const Piece& piece) { return piece.copy.array_side(); });
}

void HostCopyList::run(std::span<std::byte* const> messages) const {
  const auto run_share = [&](int part, int parts) {
    const std::int64_t end = share_start(std::ssize(pieces_), part + 1, parts);
    for (std::int64_t i = share_start(std::ssize(pieces_), part, parts); i < end; ++i) {
      pieces_[i].copy.run(messages[pieces_[i].message]);
    }
  };
  constexpr std::int64_t lines_worth_waking_threads = 8192;
  lines_ > lines_worth_waking_threads ? fork(current_threads(), run_share) : run_share(0, 1);
}

}  // namespace sundog::detail
