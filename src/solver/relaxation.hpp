#pragma once

#include <algorithm>
#include <span>

#include <sundog/stencil/detail/make_stages.hpp>

#include "solver/operations.hpp"

// The one update of multigrid: a smoothing step, a residual or a product, as its weights say.
namespace sundog::detail::inline solver {

/// `Faces` has a Window for each axis if the coefficient varies, and is else empty.
template <class T, int Rank, class... Faces>
struct Relax {
  SUNDOG_FUNCTION T operator()(const Window<T, Rank, 1>& u, const Window<T, Rank, 0>& f,
                               const Faces&... faces) const {
    constexpr Index<Rank> here;
    const T centre = u(here);
    T product = shift * centre;
    if constexpr (sizeof...(Faces) == 0) {
      static_for<Rank>([&](auto axis) SUNDOG_ALWAYS {
        product += weights[axis] * ((centre - u(here - unit(axis))) + (centre - u(unit(axis))));
      });
      return keep * centre + gain * (load * f(here) - mean - product);
    } else {
      T diagonal = on_diagonal;
      int axis = 0;
      const auto add_axis = [&](const auto& conductance) SUNDOG_ALWAYS {
        const T low = conductance(here);
        const T high = conductance(unit(axis));
        product += low * (centre - u(here - unit(axis))) + high * (centre - u(unit(axis)));
        diagonal += weights[axis++] * (low + high);
      };
      (add_axis(faces), ...);
      return keep * centre + gain * (load * f(here) - mean - product) / diagonal;
    }
  }

  SUNDOG_INLINE static constexpr Index<Rank> unit(int axis) {
    Index<Rank> offset;
    offset[axis] = 1;
    return offset;
  }

  T keep, gain, load, mean, shift;
  // With faces these make up the diagonal, which for a plain step is 1.
  T on_diagonal;
  T weights[Rank];
};

template <class T, int Rank, int... Axes>
auto relax_for(const Operator& a, const Relaxation& how, std::integer_sequence<int, Axes...>) {
  const auto number = [](double value) { return static_cast<T>(value); };
  Relax<T, Rank, Repeat<Window<T, Rank, 1>, Axes>...> relax{
      number(how.keep), number(how.gain), number(how.load), number(how.mean), number(a.shift)};
  relax.on_diagonal = how.jacobi ? relax.shift : 1;
  for (int axis = 0; axis < Rank; ++axis) {
    const int wide = 3 - Rank + axis;
    relax.weights[axis] = number(a.faces.empty() ? a.weights[wide]
                                 : how.jacobi    ? a.shares[wide]
                                                 : 0);
  }
  return relax;
}

/// Smoothing as one update, whose gain goes by the step.
template <class T, int Rank>
struct RelaxInTurn {
  SUNDOG_FUNCTION T operator()(const Window<T, Rank, 1>& u, const Window<T, Rank, 0>& f) const {
    Relax<T, Rank> now = relax;
    now.keep = now.load = 1;  // as constants, they cost nothing
    now.gain = gains[u.step()];
    return now(u, f);
  }

  Relax<T, Rank> relax;
  T gains[most_smoothing_steps];
};

template <class T, class Space, int Rank>
void relax_in_turn(const Owner& u, const Owner& f, const Operator& a, std::span<const double> gains,
                   double mean, SourceLine where) {
  using Cells = Field<T, Rank, Space>;
  Relaxation plain;  // nvcc 12.0 can't name a member in a template's braces
  plain.mean = mean;
  RelaxInTurn<T, Rank> update{relax_for<T, Rank>(a, plain, std::integer_sequence<int>{})};
  std::ranges::transform(gains, update.gains, [](double gain) { return static_cast<T>(gain); });
  with_stencil_call<Stepping::many, Star<1>>(
      FieldList<Cells>{{u}}, FieldList<Cells, Cells>{{u, f}}, update, where,
      [&](const StencilCall& call, auto) { run_iterate(call, std::ssize(gains), {}); });
}

template <class T, class Space, int Rank, int... Axes>
SharedStage relaxation_stage(const Owner& out, const Owner& u, const Owner& f, const Operator& a,
                             const Relaxation& how, SourceLine where,
                             std::integer_sequence<int, Axes...> axes) {
  using Cells = Field<T, Rank, Space>;
  auto relax = relax_for<T, Rank>(a, how, axes);
  using Outputs = FieldList<Cells>;
  using Inputs = FieldList<Cells, Cells, Repeat<Cells, Axes>...>;
  SharedStage stage = update_stage<Star<1>>(Outputs{{out}}, Inputs{{u, f, a.faces[Axes]...}}, relax,
                                            std::nullopt, where);
  prepare_fusing<Space>({&stage, 1}, Types<UpdateFor<Outputs, Inputs, Star<1>, decltype(relax)>>{});
  return stage;
}

template <class T, class Space, int Rank>
SharedStage relaxation_stage(const Owner& out, const Owner& u, const Owner& f, const Operator& a,
                             const Relaxation& how, SourceLine where) {
  if (a.faces.empty())
    return relaxation_stage<T, Space, Rank>(out, u, f, a, how, where, std::integer_sequence<int>{});
  return relaxation_stage<T, Space, Rank>(out, u, f, a, how, where,
                                          std::make_integer_sequence<int, Rank>{});
}

}  // namespace sundog::detail::inline solver
