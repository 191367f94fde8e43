// Euler's equations on a periodic square: MUSCL with minmod, Rusanov's flux, and Heun's two stages.

#include <algorithm>
#include <array>
#include <cmath>

#include <sundog/grid.hpp>
#include <sundog/stencil.hpp>

#include "bench/solvers/programs/programs.hpp"

namespace sundog::bench::solvers {
namespace {

using State = std::array<float, 4>;  // density, the two momenta, energy

constexpr float adiabatic_index = 1.4F;

// Two ways to write the minmod limiter.
struct Minmod {
  SUNDOG_FUNCTION float operator()(float a, float b) const {
    const float smaller = a < b ? a : b;
    const float larger = a < b ? b : a;
    if (smaller > 0) return smaller;
    return larger < 0 ? larger : 0;
  }
};

struct MinmodByCases {
  SUNDOG_FUNCTION float operator()(float a, float b) const {
    if (a > 0 && b > 0) return std::min(a, b);
    if (a < 0 && b < 0) return std::max(a, b);
    return 0;
  }
};

struct Side {
  State flux;
  float fastest_wave;
};

SUNDOG_FUNCTION Side side_of(const State& q, int axis) {
  const float volume = 1 / q[0];
  const float velocity = q[1 + axis] * volume;
  const float pressure =
      (adiabatic_index - 1) * (q[3] - 0.5F * volume * (q[1] * q[1] + q[2] * q[2]));
  State flux;
  for (int v = 0; v < 4; ++v) flux[v] = velocity * q[v];
  flux[1 + axis] += pressure;
  flux[3] += velocity * pressure;
  return {flux, std::fabs(velocity) + std::sqrt(adiabatic_index * pressure * volume)};
}

/// The flux between b and c, of four cells in a line.
template <class Limiter = Minmod>
SUNDOG_FUNCTION State face_flux(const State& a, const State& b, const State& c, const State& d,
                                int axis) {
  const Limiter minmod;
  State left;
  State right;
  for (int v = 0; v < 4; ++v) {
    left[v] = b[v] + 0.5F * minmod(b[v] - a[v], c[v] - b[v]);
    right[v] = c[v] - 0.5F * minmod(c[v] - b[v], d[v] - c[v]);
  }
  const Side l = side_of(left, axis);
  const Side r = side_of(right, axis);
  const float speed = std::max(l.fastest_wave, r.fastest_wave);
  State flux;
  for (int v = 0; v < 4; ++v)
    flux[v] = 0.5F * (l.flux[v] + r.flux[v] - speed * (right[v] - left[v]));
  return flux;
}

/// A forward step from `q`, averaged with the state at the start of the time step.
template <class Limiter>
struct Stage {
  float dt_by_dx;
  float share_of_start;

  SUNDOG_FUNCTION State operator()(const Window<State, 2, 2>& q,
                                   const Window<State, 2, 0>& start) const {
    const State north = face_flux<Limiter>(q(-2, 0), q(-1, 0), q(0, 0), q(1, 0), 0);
    const State south = face_flux<Limiter>(q(-1, 0), q(0, 0), q(1, 0), q(2, 0), 0);
    const State west = face_flux<Limiter>(q(0, -2), q(0, -1), q(0, 0), q(0, 1), 1);
    const State east = face_flux<Limiter>(q(0, -1), q(0, 0), q(0, 1), q(0, 2), 1);
    State next = q(0, 0);
    for (int v = 0; v < 4; ++v) {
      next[v] -= dt_by_dx * (south[v] - north[v] + east[v] - west[v]);
      next[v] = share_of_start * start(0, 0)[v] + (1 - share_of_start) * next[v];
    }
    return next;
  }
};

/// The flux through a cell's low face.
template <int Axis>
struct FaceFlux {
  SUNDOG_FUNCTION State operator()(const Window<State, 2, 2>& q) const {
    if constexpr (Axis == 0) return face_flux(q(-2, 0), q(-1, 0), q(0, 0), q(1, 0), 0);
    return face_flux(q(0, -2), q(0, -1), q(0, 0), q(0, 1), 1);
  }
};

/// Stage, from fluxes that are each computed once.
struct Balance {
  float dt_by_dx;
  float share_of_start;

  SUNDOG_FUNCTION State operator()(const Window<State, 2, 0>& q, const Window<State, 2, 0>& start,
                                   const Window<State, 2, 1>& fy,
                                   const Window<State, 2, 1>& fx) const {
    State next = q(0, 0);
    for (int v = 0; v < 4; ++v) {
      next[v] -= dt_by_dx * (fy(1, 0)[v] - fy(0, 0)[v] + fx(0, 1)[v] - fx(0, 0)[v]);
      next[v] = share_of_start * start(0, 0)[v] + (1 - share_of_start) * next[v];
    }
    return next;
  }
};

template <class Limiter>
Program by_two_applies(Pe& pe, std::int64_t n) {
  const Grid<2> grid(pe, {n, n}, {.periodic = true});
  const Field<State, 2, Space> q("q", grid, {.halo = 2});
  const Field<State, 2, Space> predicted("predicted", grid, {.halo = 2});
  const auto advance = [=](int steps) {
    for (int step = 0; step < steps; ++step) {
      sundog::apply(predicted, inputs(q, q), Star<2>{}, Stage<Limiter>{0.1F, 0});
      sundog::apply(q, inputs(predicted, q), Star<2>{}, Stage<Limiter>{0.1F, 0.5F});
    }
  };
  return {{array_of<float>(q)}, advance};
}

}  // namespace

Program euler2d_fluxes(Space, Pe& pe, std::int64_t n) {
  const Grid<2> grid(pe, {n, n}, {.periodic = true});
  using Gas = Field<State, 2, Space>;
  const Gas q("q", grid, {.halo = 2}), predicted("predicted", grid, {.halo = 2});
  const Gas fy("fy", grid, {.halo = 1, .staggered = {true, false}});
  const Gas fx("fx", grid, {.halo = 1, .staggered = {false, true}});
  const auto forward = [=](const Gas& to, const Gas& from, float share_of_start) {
    sundog::apply(fy, from, Star<2, 1>{}, FaceFlux<0>{});
    sundog::apply(fx, from, Star<2, 1>{}, FaceFlux<1>{});
    sundog::apply(to, inputs(from, q, fy, fx), Star<0, 1>{}, Balance{0.1F, share_of_start});
  };
  const auto advance = [=](int steps) {
    for (int step = 0; step < steps; ++step) {
      forward(predicted, q, 0);
      forward(q, predicted, 0.5F);
    }
  };
  return {{array_of<float>(q)}, advance};
}

Program euler2d_fluxes_by_stages(Space, Pe& pe, std::int64_t n) {
  const Grid<2> grid(pe, {n, n}, {.periodic = true});
  const Field<State, 2, Space> q("q", grid, {.halo = 2});
  const Temporary predicted(q);
  const Temporary<State, 2, Space> fy("fy", grid, {.halo = 1, .staggered = {true, false}});
  const Temporary<State, 2, Space> fx("fx", grid, {.halo = 1, .staggered = {false, true}});
  const auto forward = [&](const auto& to, const auto& from, float share_of_start) {
    return stages(stage(fy, from, Star<2, 1>{}, FaceFlux<0>{}),
                  stage(fx, from, Star<2, 1>{}, FaceFlux<1>{}),
                  stage(to, inputs(from, q, fy, fx), Star<0, 1>{}, Balance{0.1F, share_of_start}));
  };
  const auto heun = stages(forward(predicted, q, 0), forward(q, predicted, 0.5F));
  return {{array_of<float>(q)}, [=](int steps) { iterate(heun, steps); }};
}

Program euler2d(Space, Pe& pe, std::int64_t n) { return by_two_applies<Minmod>(pe, n); }
Program euler2d_with_cases(Space, Pe& pe, std::int64_t n) {
  return by_two_applies<MinmodByCases>(pe, n);
}

}  // namespace sundog::bench::solvers
