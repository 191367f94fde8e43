#pragma once

#include <string_view>
#include <type_traits>

#include <sundog/exec/detail/host_reduce.hpp>
#ifdef __CUDACC__
#include <sundog/exec/detail/gpu_reduce.cuh>
#endif

namespace sundog {
namespace detail::inline exec {

/// The reducer that transform_reduce uses for these arguments.
template <Domain D, class Body, class Op>
auto reducer_for(const Op& op) {
  return detail::bind<ValueOf<Body, rank_of<D>>, Location<D>>(op);
}

/// transform_reduce without the last step: returns the accumulator of `reducer_for`. On a GPU, if
/// it is given a place in that GPU's reach, it only enqueues the storing of the result there.
template <ExecutionSpace Exec, Domain D, class Op, class Body, class... Place>
auto accumulate(const Exec& exec, const D& domain, const Op& op, const Body& body,
                std::string_view label = {}, Place*... to) {
  const auto reducer = reducer_for<D, Body>(op);
  if constexpr (can_build<Exec>()) {
    using Counter = typename SignatureOf<Body, rank_of<D>>::Counter;
    const auto box = box_of(domain);
    const Loop loop("transform_reduce", label);
    loop.check_fits<Counter>(box);
    return with_fastest_axis<Exec>(box, [&](auto axis) {
      return launch_reduce<Counter, decltype(axis)::value, BodyReturns<Location<D>>>(
          exec, loop, box, reducer, body, to...);
    });
  } else if constexpr (sizeof...(Place) == 0) {
    return identity(reducer);
  }
}

template <class Body, int Rank>
concept ReturnsValue = SignatureOf<Body, Rank>::callable && !std::is_void_v<ValueOf<Body, Rank>>;

}  // namespace detail::inline exec

/// Combines what `body(i, j, ...)` returns at each point of `domain`, by an operation such as
/// `Sum{}` or by the caller's own Reducer, and returns the result when it is known. The bits don't
/// depend on the number of threads.
template <ExecutionSpace Exec, Domain D, class Op, class Body>
auto transform_reduce(const Exec& exec, std::string_view label, const D& domain, const Op& op,
                      const Body& body) {
  constexpr bool fits = detail::ReturnsValue<Body, detail::rank_of<D>>;
  static_assert(fits,
                "transform_reduce: the body must take one index for each axis and return a value");
  if constexpr (fits) {
    return detail::finish(detail::reducer_for<D, Body>(op),
                          detail::accumulate(exec, domain, op, body, label));
  } else {
    return 0;
  }
}

template <ExecutionSpace Exec, Domain D, class Op, class Body>
auto transform_reduce(const Exec& exec, const D& domain, const Op& op, const Body& body) {
  return transform_reduce(exec, "", domain, op, body);
}

template <Domain D, class Op, class Body>
auto transform_reduce(std::string_view label, const D& domain, const Op& op, const Body& body) {
  return transform_reduce(DefaultExecutionSpace{}, label, domain, op, body);
}

template <Domain D, class Op, class Body>
auto transform_reduce(const D& domain, const Op& op, const Body& body) {
  return transform_reduce(DefaultExecutionSpace{}, "", domain, op, body);
}

}  // namespace sundog
