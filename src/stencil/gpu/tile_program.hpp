#pragma once

#include <span>
#include <vector>

#include "stencil/gpu/fused_tiling.hpp"
#include "stencil/pass/engine.hpp"

namespace sundog::detail::inline stencil {

/// What the programs of all tiles of a fused pass on a GPU have in common.
struct FusedJob {
  const PassSchedule& schedule;
  const FusedTiling& tiling;
  std::span<const PassField> fields;
  const CellType* types;               ///< of each variable, in the GPU's memory
  std::span<const int> first_operand;  ///< of each task, in FusedLaunch::operands
  std::span<const int> functors;       ///< of each stage, in FusedLaunch::functors
  std::span<const OwnedProbe> probes;
  const Pass& pass;
};

/// Appends the program of the tile that stores `box`.
FusedTile write_tile_program(const FusedJob& job, const Box<3>& box,
                             std::vector<TileOperation>& programs);

}  // namespace sundog::detail::inline stencil
