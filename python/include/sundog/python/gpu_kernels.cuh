#pragma once

#include <sundog/python/ufuncs.hpp>
#include <sundog/python/wall_function.hpp>
#include <sundog/stencil/detail/gpu_analysis.cuh>
#include <sundog/stencil/detail/gpu_fused.cuh>
#include <sundog/stencil/detail/gpu_staged_step.cuh>
#include <sundog/stencil/detail/gpu_stream.cuh>
#include <sundog/stencil/detail/gpu_tiles.cuh>
#include <sundog/stencil/detail/stage_loops.hpp>

// All that the C++ of a traced function needs, under NVRTC.
namespace sundog::detail::python {

/// Stands for a kernel that an update doesn't have, since NVRTC can't name a null one.
__global__ void absent_kernel() {}

/// Those of GpuKernels, in its order.
template <class U, bool Iterates, int Which>
constexpr auto kernel() {
  constexpr bool streams = Iterates && RegisterPassDesign<U>::depth > 0;
  if constexpr (Which == 0 && Iterates) {
    return &analysis_kernel<U, pass_along_candidates<U>.count>;
  } else if constexpr (Which == 1) {
    return &direct_step_kernel<U>;
  } else if constexpr (Which == 2 && (Iterates || is_large_cell(U::largest_cell))) {
    return &staged_step_kernel<U>;
  } else if constexpr (Which == 3 && Iterates) {
    return &tile_kernel<U>;
  } else if constexpr (Which >= 4 && streams) {
    return &stream_kernel<U, Which == 5>;
  } else {
    return &absent_kernel;
  }
}

/// Calls `body` at this thread's point of a box, if it has one.
template <int Rank, class Body>
__device__ void at_own_point(const Box<3>& box, const Body& body) {
  const std::int64_t point = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (point >= box.size()) return;
  const std::int64_t row = point / box.extent(2);
  const Index<3> at =
      box.low + Index<3>(row / box.extent(1), row % box.extent(1), point % box.extent(2));
  if constexpr (Rank == 1) body(at[2]);
  if constexpr (Rank == 2) body(at[1], at[2]);
  if constexpr (Rank == 3) body(at[0], at[1], at[2]);
}

/// Takes the members of a PointJob.
template <class U, class Shape>
__global__ void region_kernel(const typename U::Functor f, const Box<3> box,
                              const __grid_constant__ PerField<Cells, U::inputs> inputs,
                              const __grid_constant__ PerField<Cells, U::outputs> outputs,
                              const StaggeredEnds ends, const std::int64_t step) {
  const PointJob job{box, inputs.entries, outputs.entries, ends, step};
  at_own_point<U::rank>(box, RegionBody<U, Shape>(f, job));
}

template <class T, int Rank, class F>
__global__ void wall_kernel(const WallFunction<T, Rank, F> f, const WallJob job) {
  at_own_point<Rank>(job.ghosts.box, WallBody<T, Rank, WallFunction<T, Rank, F>>{
                                         f, job, LoopArray<Rank>(job.ghosts)});
}

}  // namespace sundog::detail::python
