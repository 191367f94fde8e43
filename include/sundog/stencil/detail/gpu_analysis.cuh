#pragma once

#include <sundog/stencil/detail/gpu_registers.cuh>

// Asks the device compiler what it can prove of an update. It has no __builtin_constant_p, but it
// drops shared memory that only dead code uses, and the host can read how much is left: see
// UpdateAnalysis. The kernel is never launched.
namespace sundog::detail::inline stencil {

template <int Fact>
__device__ __forceinline__ void note(int* sink) {
  __shared__ volatile unsigned char bytes[UpdateAnalysis::unit_bytes * Fact];
  bytes[threadIdx.x] = 1;
  *sink = bytes[blockIdx.x];
}

/// `Pairs` says how many of the candidates for passing along to look at.
template <class U, int Pairs>
__global__ void analysis_kernel(const typename U::Functor f, const CellSite<U::rank> site,
                                const __grid_constant__ PerField<DeviceCells, U::inputs> inputs,
                                int* sink) {
  note<UpdateAnalysis::is_valid>(sink);
  const auto cells = [&](auto i, int plane) {
    using T = typename U::template Input<i>;
    return reinterpret_cast<const T*>(inputs[i].template at<T>(plane, 0, 0));
  };
  bool differs[OutputAliases::most] = {};
  // A checked Window never returns from a read outside the shape.
  U::run(
      f,
      [&](auto i) {
        using W = typename U::template WindowAt<i>;
        return W([&](int p) { return cells(i, p - W::planes / 2); }, inputs[i].row_bytes, site,
                 U::corners, /*checked=*/true);
      },
      [&](auto o, const auto& value) {
        static_for<Pairs>([&](auto n) {
          constexpr int output = pass_along_candidates<U>.list[n].output;
          constexpr int state = pass_along_candidates<U>.list[n].state;
          if constexpr (output == decltype(o)::value) {
            differs[n] = !same_cell(value, *cells(Int<state>{}, 0));
          }
        });
      });
  note<UpdateAnalysis::may_stay_in_shape>(sink);
  static_for<Pairs>([&](auto n) {
    if (differs[n]) note<UpdateAnalysis::may_differ(n)>(sink);
  });
}

}  // namespace sundog::detail::inline stencil
