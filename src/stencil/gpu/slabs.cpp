#include "stencil/gpu/slabs.hpp"

#include <algorithm>
#include <limits>

#include <sundog/exec/spaces.hpp>

#include "core/settings.hpp"
#include "grid/boxes.hpp"
#include "view/gpu.hpp"

namespace sundog::detail::inline stencil {
namespace {

/// Rows of a ring start at multiples of this, as those of a field do.
constexpr int row_alignment_cells = 32;

/// By how much the second leg trails the first. It loads so far ahead, and the next slab's first
/// leg so far back.
std::int64_t lag_of(const Slabs& slabs) {
  return std::max(slabs.margins.low[slabs.axis], slabs.margins.high[slabs.axis]);
}

Box<3> layers_of(Box<3> box, int axis, std::int64_t low, std::int64_t high) {
  box.low[axis] = std::max(box.low[axis], low);
  box.high[axis] = std::max(box.low[axis], std::min(box.high[axis], high));
  return box;
}

/// The ring's first turn, with the padding of its rows.
Box<3> ring_box(const Slabs& slabs) {
  Box<3> box = slabs.outer;
  box.high[slabs.axis] = box.low[slabs.axis] + slabs.ring_layers();
  box.high[2] = box.low[2] + round_up(box.extent(2), row_alignment_cells);
  return box;
}

Box<3> outer_box(const PassSchedule& leg) {
  Box<3> domain = leg.grid().domain();
  for (const PassVariable& variable : leg.program().variables) {
    for (int axis = 0; axis < 3; ++axis)
      domain.high[axis] = std::max(domain.high[axis], variable.field->domain().high[axis]);
  }
  return intersection(leg_margins(leg).around(leg.block()),
                      unbounded_where_periodic(leg.grid(), domain));
}

/// Completes a cut that has its axis, for about so many slabs.
void cut(Slabs& slabs, std::int64_t count, const FusedTiling& tiling, int rank,
         const GpuSizes& gpu) {
  const int axis = slabs.axis;
  const std::int64_t layers = slabs.block.high[axis] + lag_of(slabs) - slabs.outer.low[axis];
  slabs.thickness = divide_up(layers, count);
  // Tiles can have fewer planes and rows, but not fewer columns.
  if (axis == 2) {
    const std::int64_t columns = tiling.tile[2];
    slabs.thickness =
        round_up(slabs.thickness, slabs.thickness > columns ? columns : aligned_cells);
  }
  slabs.count = divide_up(layers, slabs.thickness);
  Index<3> extents = slabs.outer.extents();
  extents[axis] = slabs.thickness;
  slabs.tile = tile_for(tiling, extents, rank, gpu);
  const std::int64_t wave = std::int64_t{gpu.multiprocessors} * tiling.blocks_at_once;
  slabs.waves = slabs.count * divide_up(tile_count(extents, slabs.tile), wave);
}

}  // namespace

std::int64_t room_for_fusing(const PassSchedule& schedule) {
  constexpr double mebibyte = 1 << 20;
  const auto stored = static_cast<double>(schedule.block().size() * schedule.stored_bytes());
  const double usual = std::max(128.0, stored / 16 / mebibyte);
  const double allowed = positive_setting("SUNDOG_FUSION_MIB").value_or(usual) * mebibyte;
  return static_cast<std::int64_t>(
      std::min(allowed, static_cast<double>(gpu::free_bytes(Cuda{}.device())) / 2));
}

Margins leg_margins(const PassSchedule& leg) {
  Margins margins = leg.loaded_margins();
  margins.low[2] = round_up(margins.low[2], aligned_cells);
  margins.high[2] = round_up(margins.high[2], aligned_cells);
  return margins;
}

Box<3> Slabs::stored(int leg, std::int64_t slab) const {
  const std::int64_t low = outer.low[axis] + slab * thickness - leg * lag_of(*this);
  return layers_of(leg == 0 ? outer : block, axis, low, low + thickness);
}

Box<3> Slabs::held(std::int64_t slab) const {
  const std::int64_t low = outer.low[axis] + slab * thickness;
  return layers_of(outer, axis, low - lag_of(*this) - margins.low[axis], low + thickness);
}

std::int64_t Slabs::ring_layers() const {
  return std::min(outer.extent(axis), thickness + lag_of(*this) + margins.low[axis]);
}

Slabs cut_into_slabs(const PassSchedule& leg, const FusedTiling& tiling, const GpuSizes& gpu) {
  const int rank = leg.rank();
  const std::int64_t most_cells =
      room_for_fusing(leg) / std::max<std::int64_t>(1, leg.stored_bytes());
  Slabs best;
  auto least_planes = std::numeric_limits<std::int64_t>::max();
  for (int axis = 3 - rank; axis < 3; ++axis) {
    Slabs slabs{leg.block(), outer_box(leg), leg_margins(leg), axis};
    const std::int64_t most_slabs = slabs.outer.extent(axis);
    const std::int64_t fewest =
        divide_up(slabs.outer.size(), std::max<std::int64_t>(1, most_cells));
    for (std::int64_t count = std::min(fewest, most_slabs);
         count <= most_slabs && (count <= 2 * fewest + 8 || !slabs.fits);
         count += std::max<std::int64_t>(1, count / slabs.thickness)) {
      cut(slabs, count, tiling, rank, gpu);
      slabs.fits = ring_box(slabs).size() <= most_cells;
      const std::int64_t march = planes_marched(leg, slabs.tile);
      const std::int64_t planes = slabs.waves * (round_up(march, tiling.band) + tiling.band);
      if (best.fits && (!slabs.fits || planes >= least_planes)) continue;
      best = slabs;
      least_planes = planes;
    }
  }
  return best;
}

SlabRing::SlabRing(const Slabs& slabs, const FieldCore& field)
    : axis_(slabs.axis),
      domain_(unbounded_where_periodic(field.grid(), field.domain())),
      memory_(MemoryKind::cuda, ring_box(slabs).size() * field.cell_bytes(),
              concat("the slabs of ", field.label())),
      first_turn_(Cells::packed(memory_.data(), ring_box(slabs), field.cell_bytes())) {}

std::vector<Cells> SlabRing::cells(const Box<3>& box) const {
  const Box<3> wanted = intersection(box, domain_);
  std::vector<Cells> pieces;
  Cells turn = first_turn_;
  Index<3> whole_turn;
  whole_turn[axis_] = turn.box.extent(axis_);
  Index<3> skipped;
  skipped[axis_] =
      (wanted.low[axis_] - turn.box.low[axis_]) / whole_turn[axis_] * whole_turn[axis_];
  for (turn.box = turn.box.shifted(skipped);
       !wanted.empty() && turn.box.low[axis_] < wanted.high[axis_];
       turn.box = turn.box.shifted(whole_turn)) {
    pieces.push_back(turn.part(wanted));
  }
  return pieces;
}

}  // namespace sundog::detail::inline stencil
