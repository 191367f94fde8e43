#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <sundog/grid.hpp>

#include "bench/suite.hpp"

// What the halo benchmarks share: a periodic float field with one ghost layer, faces only.
namespace sundog::bench::halos {

/// One side of a block. Face f faces face f ^ 1 of its neighbour.
struct Face {
  Box<3> edge;
  Box<3> ghosts;
  int neighbour;
};

std::vector<Face> faces_of(const detail::FieldCore& field);

/// A way to exchange the ghosts of a field.
struct Contender {
  std::string name;
  detail::Owner field;
  std::function<void()> exchange;
};

/// Collective. Times both in turns, with edges that keep changing, and checks the ghosts.
Row race(const std::string& name, const Contender& ours, const Contender& theirs, bool quick);

/// A grid with a block of `edge` cells along each axis for every PE.
template <int Rank>
Grid<Rank> grid_of_blocks(const Team& team, std::int64_t edge) {
  const Index<Rank> pes = Grid<Rank>(team, Index<Rank>::filled(1024)).pe_grid();
  GridOptions<Rank> options{.periodic = true};
  Index<Rank> extents;
  for (int axis = 0; axis < Rank; ++axis) {
    options.pes[axis] = static_cast<int>(pes[axis]);
    extents[axis] = pes[axis] * edge;
  }
  return {team, extents, options};
}

/// A field on an array without padding, as a hand-written program has.
template <class Space, int Rank>
Field<float, Rank, Space> plain_field(const Grid<Rank>& grid) {
  const View<Dynamic<float, Rank>, LayoutRight, Space> array("plain",
                                                             grid.owned().grown(1).extents());
  return Field<float, Rank, Space>::wrap("plain", grid, array, {.halo = 1});
}

template <AnyField F>
Contender by_sundog(const std::string& name, const F& field) {
  return {name, field.handle(),
          [halo = Halo<F::rank>({.corners = false}, field)] { halo.exchange(); }};
}

/// Packed buffers and persistent requests; no exchange unless the PEs are MPI's whole world.
Contender by_mpi(const detail::Owner& field);

}  // namespace sundog::bench::halos
