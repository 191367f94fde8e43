#pragma once

#include <optional>
#include <vector>

#include <sundog/stencil/detail/gpu_fused_jobs.hpp>

#include "stencil/machine.hpp"
#include "stencil/pass/schedule.hpp"

namespace sundog::detail::inline stencil {

/// How a GPU cuts the block of a fused pass into tiles, and lays a tile out in shared memory.
struct FusedTiling {
  Index<3> tile;      ///< the cells that a block stores
  int most_rows = 1;  ///< that a tile could have, in 3D
  Index<3> indent;    ///< of a tile from its origin
  int row_cells = 0;
  int rows = 1;
  int band = 1;              ///< the planes of a round
  bool loads_ahead = false;  ///< by a round
  int lanes = warp_lanes;
  int thread_rows = 1;
  int blocks_at_once = 1;  ///< on a multiprocessor

  int table_entries = 0;
  int cached_operations = 0;
  std::vector<RingPlace> rings;
  int shared_bytes = 0;

  int lines_per_thread() const { return static_cast<int>(divide_up(rows * band, thread_rows)); }
  int plane_cells() const { return rows * row_cells; }
};

/// The bytes of FusedLaunch::functors that a stage takes.
inline int functor_room(const PassStage& stage) {
  return static_cast<int>(round_up(stage.fused.functor_bytes, 16));
}

/// The entries that a task has in the table of a 3D pass, with those that only align the next.
int table_entries_of(const PassSchedule& schedule, const PassSchedule::Task& task);

/// The tile for a launch on a box of these extents: rows are shared out evenly, and marches are
/// shortened so that the blocks fill whole waves.
Index<3> tile_for(const FusedTiling& tiling, const Index<3>& extents, int rank,
                  const GpuSizes& gpu);

/// The planes that the march of such a tile goes through, with those that warm it up.
std::int64_t planes_marched(const PassSchedule& schedule, const Index<3>& tile);

/// Nothing if no kernel has all the stages, or if its arguments or shared memory have no room.
std::optional<FusedTiling> choose_fused_tiling(const PassSchedule& schedule, const GpuSizes& gpu);

}  // namespace sundog::detail::inline stencil
