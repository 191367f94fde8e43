#pragma once

#include <cstdint>
#include <initializer_list>

#include <sundog/stencil/detail/gpu_jobs.hpp>

// What the GPU engine's launchers share. They know a kernel only by its address, so they serve one
// that was compiled at run time alike.
namespace sundog::detail::inline stencil {

struct BlockShape {
  std::int64_t blocks;
  int lanes;  ///< threads along x
  int rows;   ///< and along y
  int shared_bytes = 0;
};

enum class Start { in_turn, early };

/// One of an update's kernels, on the current device. Making the first loads it.
class GpuKernel {
 public:
  explicit GpuKernel(const void* kernel);

  int static_shared_bytes() const { return facts_.static_shared_bytes; }
  /// How many blocks one multiprocessor runs together.
  int blocks_at_once(int threads, int shared_bytes) const;
  /// Enqueues it on the current stream. Only a kernel that calls follow_earlier_work starts early.
  void launch(const BlockShape& shape, std::initializer_list<const void*> arguments,
              Start start = Start::in_turn) const;

 private:
  struct Facts {
    int static_shared_bytes;
    bool can_start_early;
  };

  const void* kernel_;
  Facts facts_;
};

inline DeviceCells device_cells(const Cells& cells, const Index<3>& corner, int rank) {
  return {cells.at(corner), cells.strides[march_axis(rank)], rank == 3 ? cells.strides[1] : 0};
}

inline StepExtents step_extents(const Index<3>& extents, int rank) {
  return {static_cast<int>(extents[march_axis(rank)]), rank == 3 ? static_cast<int>(extents[1]) : 1,
          extents[2]};
}

/// Ends a step in place that had this launch and shape, for one output.
void copy_edges_back(const StepLaunch& launch, const BlockShape& shape, const StepOutput& output,
                     int cell_bytes, int vector_cells, int rank, int radius);

/// A bit for each candidate that the update certainly passes along.
unsigned passed_along_on_gpu(const GpuKernels& kernels, int candidates);

}  // namespace sundog::detail::inline stencil
