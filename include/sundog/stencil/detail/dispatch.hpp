#pragma once

#include <array>
#include <concepts>

#include <sundog/exec/detail/host_loop.hpp>
#include <sundog/stencil/detail/host_kernel.hpp>
#include <sundog/stencil/detail/stencil_call.hpp>
#include <sundog/stencil/operands.hpp>
#ifdef __CUDACC__
#include <sundog/stencil/detail/gpu_analysis.cuh>
#include <sundog/stencil/detail/gpu_fused.cuh>
#include <sundog/stencil/detail/gpu_staged_step.cuh>
#include <sundog/stencil/detail/gpu_step.cuh>
#include <sundog/stencil/detail/gpu_stream.cuh>
#include <sundog/stencil/detail/gpu_tiles.cuh>
#endif

// Checks the types of a call, and builds the kernels that it needs for the compiled engines.
namespace sundog::detail::inline stencil {

enum class Stepping { once, many };

template <class U, Stepping Steps>
constexpr OutputAliases candidates_of() {
  if constexpr (Steps == Stepping::many) return pass_along_candidates<U>;
  return {};
}

template <class U, Stepping Steps>
HostKernels host_kernels() {
  HostKernels kernels{.step = fastest_host_step<U>()};
  if constexpr (candidates_of<U, Steps>().count > 0 && UpdateForms<U>::all_whole) {
    kernels.find_passed_along = find_passed_along<U>;
  }
  return kernels;
}

#ifdef __CUDACC__
template <class U, Stepping Steps>
GpuKernels gpu_kernels() {
  const auto erased = [](auto* kernel) { return reinterpret_cast<const void*>(kernel); };
  constexpr bool many = Steps == Stepping::many;
  constexpr int pairs = candidates_of<U, Steps>().count;
  GpuKernels kernels{.analysis = erased(&analysis_kernel<U, pairs>),
                     .direct_step = erased(&direct_step_kernel<U>),
                     .fused = {.functor_bytes = sizeof(typename U::Functor)}};
  if constexpr (many || is_large_cell(U::largest_cell)) {
    kernels.staged_step = erased(&staged_step_kernel<U>);
  }
  if constexpr (many) {
    using Design = RegisterPassDesign<U>;
    kernels.tiles = erased(&tile_kernel<U>);
    kernels.limits = {Design::depth, Design::vector_cells, Design::shared_bytes};
    if constexpr (Design::depth > 0) {
      kernels.stream = erased(&stream_kernel<U, false>);
      kernels.general_stream = erased(&stream_kernel<U, true>);
    }
  }
  return kernels;
}
#endif

template <class F, class Shape, class Outputs, class Inputs>
struct UpdateOf;
template <class F, class Shape, class First, class... Out, class... In>
struct UpdateOf<F, Shape, FieldList<First, Out...>, FieldList<In...>> {
  using Windows =
      typename WindowsOf<F, First::rank, Shape::radius, typename In::value_type...>::type;
  using type = StencilUpdate<F, First::rank, Shape, Windows,
                             Types<typename First::value_type, typename Out::value_type...>>;
};

template <class... Fields>
auto cores_of(const FieldList<Fields...>& list) {
  std::array<const FieldCore*, sizeof...(Fields)> cores{};
  for (std::size_t i = 0; i < cores.size(); ++i) cores[i] = &field_of(list.handles[i]);
  return cores;
}

/// Calls `run` with the StencilCall for these arguments, and the type of their StencilUpdate.
template <Stepping Steps, class Shape, class F, class First, class... Out, class... In, class Run>
void with_stencil_call(const FieldList<First, Out...>& outputs, const FieldList<In...>& inputs,
                       const F& update, SourceLine where, const Run& run) {
  constexpr int rank = First::rank;
  using Space = typename First::memory_space;
  using Exec = typename Space::execution_space;
  static_assert(sizeof...(Out) < max_stencil_outputs, "a stencil has at most 24 outputs");
  static_assert(sizeof...(In) >= 1 && sizeof...(In) <= max_stencil_inputs,
                "a stencil reads 1 to 48 fields");
  static_assert(((Out::rank == rank) && ...) && ((In::rank == rank) && ...),
                "the fields of a stencil must have one rank");
  static_assert((std::same_as<typename Out::memory_space, Space> && ...) &&
                    (std::same_as<typename In::memory_space, Space> && ...),
                "the fields of a stencil must be in one memory space");
  using Update = UpdateOf<F, Shape, FieldList<First, Out...>, FieldList<In...>>;
  constexpr bool fits =
      are_windows_on<rank>(typename Update::Windows{}, Types<typename In::value_type...>{});
  static_assert(fits,
                "an update takes a Window<T, Rank, Radius> for each field that it reads, in "
                "order, with that field's cell type and rank");
  if constexpr (fits) {
    using U = typename Update::type;
    const F& f = borrow(update);
    const auto output_cores = cores_of(outputs);
    const auto input_cores = cores_of(inputs);
    StencilCall call{.outputs = output_cores,
                     .inputs = input_cores,
                     .radii = U::radii,
                     .corners = U::corners,
                     .most_read = {Shape::low, Shape::high},
                     .kernels = {.functor = &f, .candidates = candidates_of<U, Steps>()},
                     .where = where};
    if constexpr (OnHost<Exec>) {
      call.output_forms = UpdateForms<U>::outputs;
      call.input_forms = UpdateForms<U>::inputs;
      call.kernels.host = host_kernels<U, Steps>();
    } else if constexpr (can_build<Exec>()) {
#ifdef __CUDACC__
      call.kernels.gpu = gpu_kernels<U, Steps>();
#endif
    }
    run(call, std::type_identity<U>{});
  }
}

}  // namespace sundog::detail::inline stencil
