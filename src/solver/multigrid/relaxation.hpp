#pragma once

#include <algorithm>
#include <span>

#include <sundog/stencil/detail/make_stages.hpp>

#include "solver/multigrid/loops.hpp"
#include "solver/multigrid/operations.hpp"

// The updates of multigrid. Each is a smoothing step, a residual or a product, as its weights say.
namespace sundog::detail::inline solver {

/// `Faces` has a Window for each axis if there are fields of conductances, and is else empty.
template <class T, int Rank, class... Faces>
struct Relax {
  SUNDOG_FUNCTION T operator()(const Window<T, Rank, 1>& u, const Window<T, Rank, 0>& f,
                               const Faces&... faces) const {
    if constexpr (sizeof...(Faces) == 0) {
      const T centre = u(Index<Rank>{});
      T product = shift * centre;
      static_for<Rank>([&](auto axis) SUNDOG_ALWAYS {
        product += weights[axis] * ((centre - u(unit(axis, -1))) + (centre - u(unit(axis, 1))));
      });
      return keep * centre + gain * (load * f(Index<Rank>{}) - mean - product);
    } else {
      Sides<T> conductances[Rank];
      int axis = 0;
      ((conductances[axis] = {faces(Index<Rank>{}), faces(unit(axis, 1))}, ++axis), ...);
      return through(conductances, u, f);
    }
  }

  /// The step for a cell whose faces conduct so.
  SUNDOG_INLINE T through(const Sides<T> (&conductances)[Rank], const Window<T, Rank, 1>& u,
                          const Window<T, Rank, 0>& f) const {
    const T centre = u(Index<Rank>{});
    T product = shift * centre;
    T diagonal = on_diagonal;
    static_for<Rank>([&](auto axis) SUNDOG_ALWAYS {
      const T low = conductances[axis].low;
      const T high = conductances[axis].high;
      product += low * (centre - u(unit(axis, -1))) + high * (centre - u(unit(axis, 1)));
      diagonal += weights[axis] * (low + high);
    });
    return keep * centre + gain * (load * f(Index<Rank>{}) - mean - product) / diagonal;
  }

  SUNDOG_INLINE static constexpr Index<Rank> unit(int axis, int way) {
    Index<Rank> offset;
    offset[axis] = way;
    return offset;
  }

  T keep, gain, load, mean, shift;
  // With a varying coefficient these make up the diagonal, which for a plain step is 1.
  T on_diagonal;
  T weights[Rank];
};

/// The same on a level that has the resistivities of its cells.
template <class T, int Rank>
struct RelaxInCells {
  SUNDOG_FUNCTION T operator()(const Window<T, Rank, 1>& u, const Window<T, Rank, 0>& f,
                               const Window<T, Rank, 1>& resistivity) const {
    const T own = resistivity(Index<Rank>{});
    Sides<T> conductances[Rank];
    static_for<Rank>([&](auto axis) SUNDOG_ALWAYS {
      conductances[axis] =
          conductances_between(resistivity(relax.unit(axis, -1)), own,
                               resistivity(relax.unit(axis, 1)), twice_weights[axis]);
    });
    return relax.through(conductances, u, f);
  }

  Relax<T, Rank> relax;
  T twice_weights[Rank];
};

template <class T, int Rank, int... Axes>
auto relax_for(const Operator& a, const Relaxation& how, std::integer_sequence<int, Axes...>) {
  const auto number = [](double value) { return static_cast<T>(value); };
  Relax<T, Rank, Repeat<Window<T, Rank, 1>, Axes>...> relax{
      number(how.keep), number(how.gain), number(how.load), number(how.mean), number(a.shift)};
  relax.on_diagonal = how.jacobi ? relax.shift : 1;
  for (int axis = 0; axis < Rank; ++axis) {
    const int wide = 3 - Rank + axis;
    relax.weights[axis] = number(!a.varies() ? a.weights[wide] : how.jacobi ? a.shares[wide] : 0);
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

/// `more` are the update's inputs after u and f.
template <class Cells, class Update, std::same_as<Owner>... More>
SharedStage fusable_stage(const Update& update, SourceLine where, const Owner& out, const Owner& u,
                          const Owner& f, const More&... more) {
  using Outputs = FieldList<Cells>;
  using Inputs = FieldList<Cells, Cells, Repeat<Cells, sizeof(More)>...>;
  SharedStage stage =
      update_stage<Star<1>>(Outputs{{out}}, Inputs{{u, f, more...}}, update, std::nullopt, where);
  prepare_fusing<typename Cells::memory_space>(
      {&stage, 1}, Types<UpdateFor<Outputs, Inputs, Star<1>, Update>>{});
  return stage;
}

template <class T, class Space, int Rank, int... Axes>
SharedStage relaxation_stage(const Owner& out, const Owner& u, const Owner& f, const Operator& a,
                             const Relaxation& how, SourceLine where,
                             std::integer_sequence<int, Axes...> axes) {
  using Cells = Field<T, Rank, Space>;
  if (!a.faces.empty())
    return fusable_stage<Cells>(relax_for<T, Rank>(a, how, axes), where, out, u, f,
                                a.faces[Axes]...);
  const Relax<T, Rank> relax = relax_for<T, Rank>(a, how, std::integer_sequence<int>{});
  if (!a.varies()) return fusable_stage<Cells>(relax, where, out, u, f);
  const RelaxInCells<T, Rank> in_cells{relax, {static_cast<T>(2 * a.weights[3 - Rank + Axes])...}};
  return fusable_stage<Cells>(in_cells, where, out, u, f, a.resistivity);
}

template <class T, class Space, int Rank>
SharedStage relaxation_stage(const Owner& out, const Owner& u, const Owner& f, const Operator& a,
                             const Relaxation& how, SourceLine where) {
  return relaxation_stage<T, Space, Rank>(out, u, f, a, how, where,
                                          std::make_integer_sequence<int, Rank>{});
}

}  // namespace sundog::detail::inline solver
