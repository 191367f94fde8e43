#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <sundog/collective/scalars.hpp>
#include <sundog/exec/parallel_for.hpp>
#include <sundog/exec/transform_reduce.hpp>
#include <sundog/stencil/detail/dispatch.hpp>
#include <sundog/stencil/detail/stage.hpp>
#include <sundog/stencil/detail/stage_loops.hpp>

// Checks the types of each kind of stage, and erases them.
namespace sundog::detail::inline stencil {

/// A stage's own copy of a functor. Kernels copy the borrowed one, which touches no counter.
template <class F>
struct KeptFunctor {
  explicit KeptFunctor(const F& f) : owned(f) {}
  KeptFunctor(const KeptFunctor&) = delete;
  KeptFunctor& operator=(const KeptFunctor&) = delete;

  const F owned;
  const Borrowed<F> borrowed{owned};
};

template <FieldOrTemporary F>
FieldList<F> as_list(const F& field) {
  return {{field.handle()}};
}
template <class... Fields>
const FieldList<Fields...>& as_list(const FieldList<Fields...>& list) {
  return list;  // NOLINT(bugprone-return-const-ref-from-parameter): used within one call
}

template <class First, class... Rest>
First first_in(const FieldList<First, Rest...>&);

/// The first field of an operand: one field, `outputs` or `inputs`.
template <class Operand>
using FirstOf = decltype(first_in(as_list(std::declval<const Operand&>())));

template <class F>
using ExecOf = typename F::memory_space::execution_space;

template <class... Fields>
FieldList<Fields...> plain_list(const FieldList<Fields...>&);

/// The StencilUpdate of a stage that has these arguments.
template <class Out, class In, class Shape, class F>
using UpdateFor =
    typename UpdateOf<F, Shape, decltype(plain_list(as_list(std::declval<const Out&>()))),
                      decltype(plain_list(as_list(std::declval<const In&>())))>::type;

/// Lets the stages that have these updates be fused. A GPU needs a kernel that holds them all.
template <class Space, class... Updates>
void prepare_fusing([[maybe_unused]] std::span<SharedStage> stages, Types<Updates...>) {
#ifdef __CUDACC__
  if constexpr (!OnHost<typename Space::execution_space> && sizeof...(Updates) > 0) {
    if constexpr (are_alike_for_fusing<Updates...>) {
      const std::array steps{reinterpret_cast<const void*>(&direct_step_kernel<Updates>)...};
      give_fused_kernel(stages, reinterpret_cast<const void*>(&fused_kernel<Updates...>), steps);
    }
  }
#endif
}

/// A box whose loops run along the rows of the engines' arrays.
template <int Rank>
Box<Rank> along_rows(const Box<3>& box) {
  return narrow<Rank>(box, Fastest::last);
}

/// Region is std::nullopt_t for a stage that covers its outputs.
template <class Shape, class F, class First, class... Out, class... In, class Region>
SharedStage update_stage(const FieldList<First, Out...>& outputs, const FieldList<In...>& inputs,
                         const F& update, const Region& region, SourceLine where) {
  const auto kept = std::make_shared<const KeptFunctor<F>>(update);
  const F* const f = &kept->borrowed.body;
  UpdateStage stage;
  const auto describe = [&]<class U>(const StencilCall& call, std::type_identity<U>) {
    stage.stencil = {{outputs.handles.begin(), outputs.handles.end()},
                     {inputs.handles.begin(), inputs.handles.end()},
                     {call.radii.begin(), call.radii.end()},
                     call.corners,
                     call.most_read,
                     {call.output_forms.begin(), call.output_forms.end()},
                     {call.input_forms.begin(), call.input_forms.end()}};
    stage.kernels = call.kernels;
    stage.kernels.functor = f;
    if constexpr (!std::is_same_v<Region, std::nullopt_t>) {
      stage.region = region;
      stage.run_region = [f](const PointJob& job) {
        parallel_for(ExecOf<First>{}, "a stage's region", along_rows<First::rank>(job.box),
                     RegionBody<U, Shape>(*f, job));
      };
    }
  };
  with_stencil_call<Stepping::once, Shape>(outputs, inputs, *f, where, describe);
  return make_stage(std::move(stage), kept, where);
}

template <class Shape, class Result, class Op, class F, class First, class... In>
SharedStage reduction_stage(const Result& result, const Op& op,
                            const FieldList<First, In...>& inputs, const F& f, SourceLine where) {
  constexpr int rank = First::rank;
  using Cells = Types<typename First::value_type, typename In::value_type...>;
  using Windows = typename WindowsOf<F, rank, Shape::radius, typename First::value_type,
                                     typename In::value_type...>::type;
  static_assert(Result::rank <= 1,
                "reduction: the result is a View of rank 0, or of rank 1 for a record");
  static_assert((std::same_as<typename In::memory_space, typename First::memory_space> && ...),
                "the fields of a stencil must be in one memory space");
  constexpr bool fits = are_windows_on<rank>(Windows{}, Cells{}) && ((In::rank == rank) && ...);
  static_assert(fits,
                "a reduction's function takes a Window<T, Rank, Radius> for each field that it "
                "reads, in order, with that field's cell type and rank");
  ReductionStage stage{.operation = std::string(type_name<Op>())};
  if constexpr (fits) {
    using Body = ReductionBody<F, Shape, rank, Windows>;
    stage.stencil = {{inputs.handles.front()},
                     {inputs.handles.begin(), inputs.handles.end()},
                     {std::begin(Body::radii), std::end(Body::radii)},
                     Shape::corners && rank > 1,
                     {Shape::low, Shape::high}};
    if constexpr (Result::rank == 1) stage.record_length = result.extent(0);
    stage.run = [=](const PointJob& job, const Team& team, const Call& call,
                    [[maybe_unused]] std::int64_t row) {
      constexpr auto label = "a stage's reduction";
      const Body body{f, decltype(Body::windows)(job)};
      const Box<rank> box = along_rows<rank>(job.box);
      auto* place = result.data();
      if constexpr (Result::rank == 1) place += row * result.strides()[0];
      if constexpr (!OnHost<ExecOf<First>> &&
                    std::same_as<typename Result::memory_space, typename First::memory_space>) {
        if (team.size() == 1) return accumulate(ExecOf<First>{}, box, op, body, label, place);
      }
      const auto reducer = reducer_for<Box<rank>, Body>(op);
      const auto mine = accumulate(ExecOf<First>{}, box, op, body, label);
      const auto value = static_cast<typename Result::value_type>(
          finish(reducer, allreduce_accumulator(team, call, reducer, mine)));
      copy_bytes(place, Result::memory_space::kind, &value, MemoryKind::host, sizeof value);
    };
  }
  return make_stage(std::move(stage), nullptr, where);
}

template <class Exec, class F>
SharedStage once_stage(const F& f, SourceLine where) {
  OnceStage stage;
  if constexpr (OnHost<Exec>) {
    stage.run = [f](std::int64_t step) {
      const MockDeviceScope mock(std::same_as<Exec, MockDevice>);
      return OnceBody<F>{f, step}.goes_on();
    };
  } else if constexpr (OnceBody<F>::may_stop) {
    stage.enqueue = [f](std::int64_t step, std::array<bool*, 2> ends) {
      parallel_for(Exec{}, "once", 1, OnceBody<F>{f, step, {ends[0], ends[1]}});
    };
  } else {
    stage.run = [f](std::int64_t step) {
      parallel_for(Exec{}, "once", 1, OnceBody<F>{f, step});
      return true;
    };
  }
  return make_stage(std::move(stage), nullptr, where);
}

template <class Operand, class F>
SharedStage wall_stage(const Operand& field, int axis, int side, const F& ghost, SourceLine where) {
  using T = typename Operand::value_type;
  constexpr int rank = Operand::rank;
  const auto kept = std::make_shared<const KeptFunctor<F>>(ghost);
  const F* const f = &kept->borrowed.body;
  WallStage stage{field.handle(), axis, side, {.functor = f}, [f](const WallJob& job) {
                    parallel_for(ExecOf<Operand>{}, "a wall", along_rows<rank>(job.ghosts.box),
                                 WallBody<T, rank, F>{*f, job, LoopArray<rank>(job.ghosts)});
                  }};
  if constexpr (OnHost<ExecOf<Operand>>) stage.kernels.host.wall = host_wall<T, rank, F>;
  return make_stage(std::move(stage), kept, where);
}

}  // namespace sundog::detail::inline stencil
