#pragma once

#include <span>
#include <vector>

#include "stencil/gpu/fused_tiling.hpp"
#include "stencil/pass/engine.hpp"

namespace sundog::detail::inline stencil {

/// Where the tiles of one launch find a variable, and where they store it.
struct TileArrays {
  std::vector<Cells> sources;  ///< whose rows are aligned as the tiles are
  std::vector<Cells> strips;
  std::vector<Cells> targets;
};

/// What the programs of all tiles of a launch have in common.
struct FusedJob {
  const PassSchedule& schedule;
  const FusedTiling& tiling;
  std::span<const PassField> fields;
  std::span<const TileArrays> arrays;  ///< of each variable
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
