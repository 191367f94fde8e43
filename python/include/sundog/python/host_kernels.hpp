#pragma once

#include <sundog/python/exports.hpp>
#include <sundog/python/ufuncs.hpp>
#include <sundog/python/wall_function.hpp>
#include <sundog/stencil/detail/host_kernel.hpp>
#include <sundog/stencil/detail/stage_loops.hpp>

// All that the C++ of a traced function needs, on a CPU. It links to nothing of Sundog's.
namespace sundog::detail {

/// Shapes come from the trace, so no read leaves them.
// NOLINTNEXTLINE(misc-definitions-in-headers): each library has one source
void stencil::fail_outside_shape(int, int, int, bool, int, int, int) { __builtin_trap(); }

namespace python {

enum class Vectors { baseline, avx2, avx512 };

template <int Rank, class Body>
void for_each_point(const Box<3>& box, const Body& body) {
  for (std::int64_t i = box.low[0]; i < box.high[0]; ++i) {
    for (std::int64_t j = box.low[1]; j < box.high[1]; ++j) {
      for (std::int64_t k = box.low[2]; k < box.high[2]; ++k) {
        if constexpr (Rank == 1) body(k);
        if constexpr (Rank == 2) body(j, k);
        if constexpr (Rank == 3) body(i, j, k);
      }
    }
  }
}

/// Only the kernel for this processor's vectors is compiled.
template <class U, class Shape, Vectors Width, bool HasRegion>
constexpr HostExports update_exports() {
  HostExports exports{{}, UpdateForms<U>::outputs, UpdateForms<U>::inputs};
  if constexpr (Width == Vectors::baseline) exports.kernels.step = host_step<U>;
#ifdef __x86_64__
  if constexpr (Width == Vectors::avx2) exports.kernels.step = host_step_avx2<U>;
  if constexpr (Width == Vectors::avx512) exports.kernels.step = host_step_avx512<U>;
#endif
  if constexpr (HasRegion) {
    exports.region = [](const void* functor, const PointJob& job) {
      const auto& f = *static_cast<const typename U::Functor*>(functor);
      for_each_point<U::rank>(job.box, RegionBody<U, Shape>(f, job));
    };
  }
  return exports;
}

template <class T, int Rank, class F>
constexpr HostExports wall_exports() {
  using Function = WallFunction<T, Rank, F>;
  HostExports exports;
  exports.kernels.wall = host_wall<T, Rank, Function>;
  exports.ghosts = [](const void* functor, const WallJob& job) {
    for_each_point<Rank>(job.ghosts.box,
                         WallBody<T, Rank, Function>{*static_cast<const Function*>(functor), job,
                                                     LoopArray<Rank>(job.ghosts)});
  };
  return exports;
}

}  // namespace python
}  // namespace sundog::detail
