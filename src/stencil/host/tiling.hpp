#pragma once

#include <cstdint>

#include "stencil/pass/schedule.hpp"

namespace sundog::detail::inline stencil {

/// How the CPU engine cuts a block.
struct HostTiling {
  Index<3> tile;            ///< the most cells that one thread advances together
  std::int64_t planes = 1;  ///< how many of its planes each task advances at a time
  bool bypass_cache = false;
  /// The same for cells that the pass has loaded, since its rings have pushed them out by then.
  bool bypass_in_place = false;
  bool fits_cache = true;   ///< false if even the smallest tile that makes sense outgrows it
  double cut_row_cost = 1;  ///< of moving the tile's rows, against that of the block's whole ones
};

inline constexpr std::int64_t cells_worth_a_direct_thread = 8192;

/// The threads of all the team's PEs on this one's node, if each has so many.
int cores_at_work(const Team& team, int threads);

/// Whether the rows of its rings have room for a tile beside their margins.
bool has_room_for_a_tile(const PassSchedule& schedule);

/// The schedule must have that room, and a block with cells.
HostTiling choose_tiling(const PassSchedule& schedule, int threads);

}  // namespace sundog::detail::inline stencil
