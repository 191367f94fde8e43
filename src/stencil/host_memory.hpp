#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <sundog/stencil/jobs.hpp>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// How the CPU engine moves cells between memory and its caches.
namespace sundog::detail {

/// Copies without reading the destination into the cache first, which would double its traffic.
inline void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) {
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  const std::size_t end = head + (bytes - head) / line * line;
  if (head > 0) std::memcpy(to, from, head);
  for (std::size_t at = head; at < end; at += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
  if (end < bytes) std::memcpy(to + end, from + end, bytes - end);
#else
  std::memcpy(to, from, bytes);
#endif
}

/// Such copies are not ordered with the release that ends a fork unless this comes between.
inline void order_stores_past_cache() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

/// Copies the first `bytes` of each of some rows; that is often a single cell.
inline void copy_rows(std::byte* to, const std::byte* from, std::int64_t rows,
                      std::int64_t row_bytes, std::int64_t bytes) {
  const auto copy_each = [&](auto size) {
    for (std::int64_t at = 0; at < rows * row_bytes; at += row_bytes)
      std::memcpy(to + at, from + at, size);
  };
  if (bytes == 4) return copy_each(std::integral_constant<std::size_t, 4>{});
  if (bytes == 8) return copy_each(std::integral_constant<std::size_t, 8>{});
  copy_each(static_cast<std::size_t>(bytes));
}

/// Asks for the owned cells of a box a share at a time, so that they arrive while levels compute.
class Prefetcher {
 public:
  Prefetcher(std::span<const PassField> fields, const Box<3>& box, int shares)
      : fields_(fields), box_(box) {
    std::int64_t lines = 0;
    for (const PassField& field : fields) {
      const Box<3> part = intersection(field.level0[0].box, box);
      lines += part.extent(0) * part.extent(1) * (part.extent(2) * field.cell.bytes / line + 2);
    }
    share_ = divide_up(lines, shares);
  }

  void fetch_share() {
    for (std::int64_t left = share_; left > 0;) {
      if (at_ >= row_end_ && !next_row()) return;
      for (; left > 0 && at_ < row_end_; --left, at_ += line) __builtin_prefetch(at_, 0, 1);
    }
  }

 private:
  static constexpr std::int64_t line = 64;

  bool next_row() {
    while (row_ == rows_) {
      if (fields_.empty()) return false;
      part_ = fields_.front().level0[0].part(box_);
      row_bytes_ = part_.box.extent(2) * fields_.front().cell.bytes;
      rows_ = part_.box.empty() ? 0 : part_.box.extent(0) * part_.box.extent(1);
      row_ = 0;
      fields_ = fields_.subspan(1);
    }
    const std::int64_t per_plane = part_.box.extent(1);
    at_ = part_.data + row_ / per_plane * part_.strides[0] + row_ % per_plane * part_.strides[1];
    row_end_ = at_ + row_bytes_;
    ++row_;
    return true;
  }

  std::span<const PassField> fields_;
  Box<3> box_;
  std::int64_t share_;
  Cells part_;
  std::int64_t row_bytes_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t row_ = 0;
  const std::byte* at_ = nullptr;
  const std::byte* row_end_ = nullptr;
};

}  // namespace sundog::detail
