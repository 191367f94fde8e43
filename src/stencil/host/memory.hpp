#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <sundog/stencil/detail/host_jobs.hpp>

#include "grid/copy_loops.hpp"
#include "view/streaming_copy.hpp"

// How the CPU engine moves cells between memory and its caches.
namespace sundog::detail::inline stencil {

/// Copies a piece of a row. At a wall that is a single number, which isn't worth a call.
inline void copy_run(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else {
    std::memcpy(to, from, bytes);
  }
}

/// Stands between a step and its outputs: each row is computed into a buffer, and then copied past
/// the cache.
class RowStreamer final : public RowCallback {
 public:
  /// `buffer` has room for two rows of each output; `cell_bytes` has an entry for each.
  RowStreamer(HostSweep& sweep, int rank, std::span<const std::int64_t> cell_bytes,
              std::byte* buffer)
      : count_(cell_bytes.size()), rows_(rank == 3 ? sweep.extents[1] : 1) {
    for (std::size_t o = 0; o < count_; ++o) {
      const std::int64_t pitch = pitch_for(sweep.extents[2] + 1, cell_bytes[o]);
      const bool has_end = sweep.end_column && (sweep.lacking_outputs >> o & 1) == 0;
      outputs_[o] = {sweep.outputs[o], static_cast<std::size_t>(
                                           (sweep.extents[2] + (has_end ? 1 : 0)) * cell_bytes[o])};
      buffers_[o] = {buffer, pitch, 0, buffer + 2 * pitch, 2 * pitch};
      buffer += 2 * pitch;
    }
    sweep.outputs = buffers_;
    sweep.callback = this;
  }
  RowStreamer(const RowStreamer&) = delete;
  RowStreamer& operator=(const RowStreamer&) = delete;
  ~RowStreamer() { order_stores_past_cache(); }

  static std::int64_t pitch_for(std::int64_t columns, std::int64_t cell_bytes) {
    return round_up(columns, 64) * cell_bytes;
  }

  void after_rows(int count) override {
    for (std::size_t o = 0; o < count_; ++o) {
      const auto& [to, bytes] = outputs_[o];
      for (std::int64_t plane = plane_; plane < plane_ + count; ++plane) {
        copy_past_cache(to.at + plane * to.plane_bytes + row_ * to.row_bytes,
                        buffers_[o].at + plane % 2 * buffers_[o].plane_bytes, bytes);
      }
    }
    if (++row_ < rows_) return;
    row_ = 0;
    plane_ += count;
  }
  void after_stretch(int /*count*/) override {}

 private:
  struct Output {
    PlaneCursor first;
    std::size_t bytes;
  };

  Output outputs_[max_stencil_outputs];
  PlaneCursor buffers_[max_stencil_outputs];
  std::size_t count_;
  std::int64_t rows_;
  std::int64_t row_ = 0;
  std::int64_t plane_ = 0;
};

}  // namespace sundog::detail::inline stencil
