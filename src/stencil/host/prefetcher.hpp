#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <sundog/stencil/detail/host_jobs.hpp>

#include "grid/copy_loops.hpp"

namespace sundog::detail::inline stencil {

/// Asks for some boxes of cells, a few cache lines at a time, so that they arrive while tasks
/// compute. Asked for more than it can have under way, a core stalls or drops the rest.
class Prefetcher final : public RowCallback {
 public:
  /// The rows of each part are contiguous. Meanwhile so many rows of this length are computed.
  Prefetcher(std::span<const Cells> parts, std::int64_t rows, std::int64_t columns)
      : parts_(parts) {
    std::int64_t lines = 0;
    for (const auto& [data, box, strides] : parts)
      lines += box.extent(0) * box.extent(1) * (box.extent(2) * strides[2] / line + 2);
    if (const std::int64_t stretches = divide_up(lines, rows * lines_at_once); stretches > 1) {
      // A power of two, so that the kernel needn't round it to its vectors.
      const auto length = static_cast<std::uint64_t>(divide_up(columns, stretches));
      stretch_ = std::max(static_cast<std::int64_t>(std::bit_ceil(length)), shortest_stretch);
    }
    share_ = divide_up(lines, rows * divide_up(columns, stretch_));
  }

  /// For HostSweep.
  std::int64_t stretch() const { return stretch_; }

  void after_rows(int count) override { after_stretch(count); }
  void after_stretch(int count) override {
    for (std::int64_t left = share_ * count; left > 0;) {
      if (at_ >= row_end_ && !next_row()) return;
      for (; left > 0 && at_ < row_end_; --left, at_ += line) __builtin_prefetch(at_, 0, 2);
    }
  }

 private:
  static constexpr std::int64_t line = cache_line_bytes;
  static constexpr std::int64_t lines_at_once = 24;
  static constexpr std::int64_t shortest_stretch = 16;

  bool next_row() {
    if (++row_ == rows_) {
      row_ = 0;
      ++plane_;
    }
    for (; plane_ >= planes_; parts_ = parts_.subspan(1)) {
      if (parts_.empty()) return false;
      part_ = parts_.data();
      rows_ = part_->box.extent(1);
      planes_ = part_->box.empty() ? 0 : part_->box.extent(0);
      plane_ = row_ = 0;
    }
    const std::byte* first = part_->data + plane_ * part_->strides[0] + row_ * part_->strides[1];
    row_end_ = first + part_->box.extent(2) * part_->strides[2];
    at_ = first - reinterpret_cast<std::uintptr_t>(first) % line;
    return true;
  }

  std::span<const Cells> parts_;
  std::int64_t stretch_ = HostSweep::whole_rows;
  std::int64_t share_;
  const Cells* part_ = nullptr;
  std::int64_t planes_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t plane_ = 0;
  std::int64_t row_ = 0;
  const std::byte* at_ = nullptr;
  const std::byte* row_end_ = nullptr;
};

}  // namespace sundog::detail::inline stencil
