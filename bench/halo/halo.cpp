#include "bench/halo/halo.hpp"

#include <cmath>

#include <sundog/pe.hpp>

#include "bench/halo/block.hpp"

namespace sundog::bench {
namespace {

using namespace halos;

/// The usual one-sided recipe: pack, put, barrier, unpack, with two inboxes used in turn.
template <class Space>
Contender by_puts(const Pe& pe, const detail::Owner& handle) {
  const detail::FieldCore& field = detail::field_of(handle);
  const std::vector<Face> faces = faces_of(field);
  const std::int64_t cells = faces.front().edge.size();
  const std::int64_t count = std::ssize(faces);
  const auto boxes = pe.allocate<float, Space>(3 * count * cells);
  const auto exchange = [=, &pe, &field, turn = 0]() mutable {
    const auto packed = [&](std::int64_t slot, const Box<3>& box) {
      return detail::Cells::packed(reinterpret_cast<std::byte*>(boxes.data() + slot * cells), box,
                                   sizeof(float));
    };
    const std::int64_t inbox = count * (1 + (turn ^= 1));
    for (std::int64_t f = 0; f < count; ++f) {
      detail::copy_cells(packed(f, faces[f].edge), Space::kind, field.cells(), Space::kind,
                         faces[f].edge, sizeof(float));
      pe.put_nbi(boxes, (inbox + (f ^ 1)) * cells,
                 View<float*, Space>(boxes.data() + f * cells, cells), faces[f].neighbour);
    }
    pe.barrier();
    for (std::int64_t f = 0; f < count; ++f) {
      detail::copy_cells(field.cells(), Space::kind, packed(inbox + f, faces[f].ghosts),
                         Space::kind, faces[f].ghosts, sizeof(float));
    }
  };
  return {"puts and a barrier", handle, exchange};
}

template <class Space, int Rank>
Row race_blocks(const Pe& pe, std::int64_t edge, bool quick) {
  const Grid<Rank> grid = grid_of_blocks<Rank>(pe, edge);
  const detail::Owner plain = plain_field<Space>(grid).handle();
  Contender peer = std::same_as<Space, HostSpace> ? by_mpi(plain) : Contender{};
  if (!peer.exchange) peer = by_puts<Space>(pe, plain);
  const Contender ours = by_sundog("Sundog", Field<float, Rank, Space>("u", grid, {.halo = 1}));
  Row row = race(detail::concat(edge, "^", Rank, " a PE"), ours, peer, quick);
  row.note = detail::concat("PE grid ", grid.pe_grid());
  return row;
}

template <class Space>
std::vector<Row> race_all(const Pe& pe, bool quick) {
  // One core a PE, which is all that the hand-written exchanges use.
  const detail::CurrentInstance one_thread{OpenMP(1)};
  std::vector<Row> rows;
  for (const int edge : {64, 256, 1024, 4096}) {
    if (!quick || edge == 64) rows.push_back(race_blocks<Space, 2>(pe, edge, quick));
  }
  for (const int edge : {32, 64, 128, 256}) {
    if (!quick || edge == 32) rows.push_back(race_blocks<Space, 3>(pe, edge, quick));
  }
  Row mean{"geometric mean", 1, rows.front().peer, 1};
  for (const Row& row : rows) {
    mean.seconds *= std::pow(row.seconds, 1.0 / static_cast<double>(rows.size()));
    mean.peer_seconds *= std::pow(row.peer_seconds, 1.0 / static_cast<double>(rows.size()));
  }
  rows.push_back(mean);
  return rows;
}

}  // namespace

std::vector<Row> run_halo(const Options& options) {
  std::vector<Row> rows;
  run({.pes = options.pes > 0 ? options.pes
              : options.gpu   ? 4
                              : 2},
      [&](Pe& pe) {
        auto mine = options.gpu ? race_all<CudaSpace>(pe, options.quick)
                                : race_all<HostSpace>(pe, options.quick);
        if (pe.rank() == 0) rows = std::move(mine);
      });
  return rows;
}

}  // namespace sundog::bench
