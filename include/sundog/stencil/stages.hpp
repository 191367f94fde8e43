#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <sundog/stencil/detail/make_stages.hpp>

// Time steps of several stages. Building a list is not collective, and computes nothing.
namespace sundog {

/// One step, as a list of stages on fields in one memory space. A cheap handle, which keeps its
/// fields, and copies of its functions, alive.
template <MemorySpace Space = DefaultMemorySpace>
class Stages {
 public:
  using memory_space = Space;

  Stages() = default;

  // For Sundog's own layers.
  explicit Stages(std::vector<detail::SharedStage> list) : list_(std::move(list)) {}
  detail::StageSpan list() const { return list_; }

 private:
  std::vector<detail::SharedStage> list_;
};

/// What `once` gives. It runs in the space of the list that `stages` puts it in.
template <class F>
struct Once {
  F function;
  detail::SourceLine where;
};

template <int Rank>
struct StageOptions {
  /// The global indices to compute. Other cells keep their values.
  std::optional<Box<Rank>> where;
};

/// One field or Temporary, or several in `outputs` or `inputs`.
template <class Operand>
concept StageOperand = requires { typename detail::FirstOf<Operand>; };

namespace detail::inline stencil {

template <class Operand>
using StagesOn = Stages<typename FirstOf<Operand>::memory_space>;

/// A list on a GPU, whose type tells `stages` which updates to compile into one kernel. It may be
/// given any other list: a stage of another type then keeps the kernel that it came with.
template <class Space, class Updates>
class StagesWith : public Stages<Space> {
 public:
  StagesWith() = default;
  StagesWith(const Stages<Space>& any) : Stages<Space>(any) {}  // NOLINT(*-explicit-*)
};

template <class Space, class Updates>
using ListOf = std::conditional_t<OnHost<typename Space::execution_space> || Updates::size == 0,
                                  Stages<Space>, StagesWith<Space, Updates>>;

template <class Out, class In, class Shape, class F>
using StageOf = ListOf<typename FirstOf<Out>::memory_space, Types<UpdateFor<Out, In, Shape, F>>>;

/// `Known`, and then the updates of the items that it lacks.
template <class Known, class... Items>
struct UpdatesIn : std::type_identity<Known> {};
template <class Known, class Item, class... Rest>
struct UpdatesIn<Known, Item, Rest...> : UpdatesIn<Known, Rest...> {};
template <class... Known, class Space, class U, class... More, class... Rest>
struct UpdatesIn<Types<Known...>, StagesWith<Space, Types<U, More...>>, Rest...>
    : UpdatesIn<
          std::conditional_t<(std::same_as<U, Known> || ...), Types<Known...>, Types<Known..., U>>,
          StagesWith<Space, Types<More...>>, Rest...> {};

template <class... Items>
struct ListSpace : std::type_identity<DefaultMemorySpace> {};
template <class List, class... Rest>
struct ListSpace<List, Rest...> : std::type_identity<typename List::memory_space> {};
template <class F, class... Rest>
struct ListSpace<Once<F>, Rest...> : ListSpace<Rest...> {};

template <class Space, class Other>
void append(std::vector<SharedStage>& list, const Stages<Other>& more) {
  static_assert(std::same_as<Space, Other>, "the stages of a list must be in one memory space");
  list.insert(list.end(), more.list().begin(), more.list().end());
}
template <class Space, class F>
void append(std::vector<SharedStage>& list, const Once<F>& once) {
  list.push_back(once_stage<typename Space::execution_space>(once.function, once.where));
}

}  // namespace detail::inline stencil

/// Joins stages, and other lists, in order. The result converts to `Stages`. On a GPU, stages can
/// be fused if one call has seen them all before they were converted.
template <class... Items>
auto stages(const Items&... items) {
  using Space = typename detail::ListSpace<Items...>::type;
  std::vector<detail::SharedStage> list;
  (detail::stencil::append<Space>(list, items), ...);
  using Updates = typename detail::UpdatesIn<detail::Types<>, Items...>::type;
  detail::prepare_fusing<Space>(list, Updates{});
  return detail::ListOf<Space, Updates>(Stages<Space>(std::move(list)));
}

/// Means the call of `apply` that has the same arguments. Unlike that, it may read its own outputs
/// at any radius, and sees their values from before the stage.
template <StageOperand Out, StageOperand In, StencilShape Shape, class F>
detail::StageOf<Out, In, Shape, F> stage(const Out& out, const In& in, Shape, const F& update,
                                         detail::SourceLine where = {}) {
  return detail::StagesOn<Out>({detail::update_stage<Shape>(
      detail::as_list(out), detail::as_list(in), update, std::nullopt, where)});
}

template <StageOperand Out, StageOperand In, StencilShape Shape, class F>
detail::StageOf<Out, In, Shape, F> stage(const Out& out, const In& in, Shape, const F& update,
                                         const StageOptions<detail::FirstOf<Out>::rank>& options,
                                         detail::SourceLine where = {}) {
  std::optional<Box<3>> region;
  if (options.where) region = detail::widen(*options.where);
  return detail::StagesOn<Out>({detail::update_stage<Shape>(
      detail::as_list(out), detail::as_list(in), update, region, where)});
}

/// Combines `f(windows...)` by `op` over the first input's points on all PEs, as transform_reduce
/// does. Later stages see a result of rank 0. One of rank 1 is a record, with an element for each
/// step of the call, which no stage may read.
template <AnyView Result, ReductionOp Op, StageOperand In, StencilShape Shape, class F>
detail::StagesOn<In> reduction(const Result& result, const Op& op, const In& in, Shape, const F& f,
                               detail::SourceLine where = {}) {
  return detail::StagesOn<In>(
      {detail::reduction_stage<Shape>(result, op, detail::as_list(in), f, where)});
}

/// Runs `f(step)` once on each PE, in the fields' space. It may change the Views that it captures,
/// and must do so alike on all PEs. If it returns false the call ends there, and that step isn't
/// counted.
template <std::invocable<std::int64_t> F>
Once<F> once(const F& f, detail::SourceLine where = {}) {
  return {f, where};
}

/// Has two fields trade their values. They must be alike in walls and staggering. Nothing is copied
/// before the call ends.
template <FieldOrTemporary A, FieldOrTemporary B>
detail::StagesOn<A> swap_values(const A& a, const B& b, detail::SourceLine where = {}) {
  static_assert(std::same_as<typename A::value_type, typename B::value_type> &&
                    std::same_as<typename A::memory_space, typename B::memory_space> &&
                    A::rank == B::rank,
                "swap_values: both fields must have one cell type, rank and memory space");
  return detail::StagesOn<A>(
      {detail::make_stage(detail::SwapStage{a.handle(), b.handle()}, nullptr, where)});
}

/// For the rest of the step, or until the next `wall` for that side, a stage that reads the field's
/// ghosts there gets `f(image, index, step)`: `image` is the cell that `mirror` would copy, and
/// `index` the ghost's. `f` must be pure. A periodic axis has no walls, and ignores this.
template <FieldOrTemporary Operand, class F>
detail::StagesOn<Operand> wall(const Operand& field, int axis, Side side, const F& f,
                               detail::SourceLine where = {}) {
  return detail::StagesOn<Operand>(
      {detail::wall_stage(field, axis, side == Side::low ? 0 : 1, f, where)});
}

/// Collective. Takes `steps` steps, each of which is the list's stages in order, and fuses them
/// into as few passes over memory as pays. The fields end in their own storage, with stale ghosts.
/// The norm is over the fields that a step writes. Throws on every PE, and names the stage, if the
/// list has a mistake or differs between PEs.
template <class Space>
IterateResult iterate(const Stages<Space>& step, std::int64_t steps,
                      const IterateOptions& options = {}, detail::SourceLine where = {}) {
  return detail::run_stages(step.list(), steps, options, where);
}

}  // namespace sundog
