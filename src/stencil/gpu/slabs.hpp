#pragma once

#include <cstdint>
#include <vector>

#include "stencil/gpu/fused_tiling.hpp"

// How a fused pass on a GPU works in place, although its tiles run at once and load each other's
// cells. It cuts the block into *slabs*, and its steps into two *legs*. For each slab in turn, one
// launch takes the first leg from the fields into a ring buffer, and another takes the second leg
// back, so far behind that it overwrites nothing which the next slab loads.
namespace sundog::detail::inline stencil {

/// The bytes that a pass may take beyond what its stages would need as calls of `apply`.
std::int64_t room_for_fusing(const PassSchedule& schedule);

/// How far the first leg computes beyond the block, for the second to load.
Margins leg_margins(const PassSchedule& leg);

struct Slabs {
  /// What a leg, 0 or 1, stores of a slab. That may be nothing.
  Box<3> stored(int leg, std::int64_t slab) const;
  /// What the ring holds between the two legs of a slab.
  Box<3> held(std::int64_t slab) const;
  std::int64_t ring_layers() const;

  Box<3> block;
  Box<3> outer;  ///< what the first leg stores of all slabs
  Margins margins;
  int axis = 0;
  std::int64_t thickness = 0;
  std::int64_t count = 0;
  Index<3> tile;
  std::int64_t waves = 0;  ///< of tiles, in one leg of all slabs
  bool fits = false;       ///< whether the ring takes no more than `room_for_fusing`
};

/// The cut that should be fastest among those that fit, or else a thin one.
Slabs cut_into_slabs(const PassSchedule& leg, const FusedTiling& tiling, const GpuSizes& gpu);

/// The memory in which one variable waits between the legs.
class SlabRing {
 public:
  SlabRing(const Slabs& slabs, const FieldCore& field);

  /// The field's cells in a box that the ring holds: in two pieces if the ring wraps there.
  std::vector<Cells> cells(const Box<3>& box) const;
  std::int64_t bytes() const { return static_cast<std::int64_t>(memory_.bytes()); }

 private:
  int axis_;
  Box<3> domain_;
  Allocation memory_;
  Cells first_turn_;
};

}  // namespace sundog::detail::inline stencil
