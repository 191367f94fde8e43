#pragma once

#include "stencil/pass/schedule.hpp"

namespace sundog::detail::inline stencil {

/// Calls `fill(ghosts, axis, side)` for each wall that a task reads beyond when it computes `box`,
/// in the order in which they must be filled.
template <class Fill>
void for_each_wall_read(const PassField& field, const Box<3>& box, const PassSchedule::Read& read,
                        const Fill& fill) {
  const Box<3> reached = read.cells.around(box);
  const Box<3> needed = intersection(read.needs.around(box), field.domain);
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      if (side == 0 ? reached.low[axis] >= field.domain.low[axis]
                    : reached.high[axis] <= field.domain.high[axis])
        continue;
      Box<3> ghosts = read.corners ? reached : box;
      ghosts.low[axis] = reached.low[axis];
      ghosts.high[axis] = reached.high[axis];
      // A corner belongs to the wall of the later axis, which finds its image among these ghosts.
      for (int later = axis + 1; later < 3 && read.corners; ++later) {
        ghosts.low[later] = needed.low[later];
        ghosts.high[later] = needed.high[later];
      }
      ghosts = field.beyond_wall(ghosts, axis, side);
      if (!ghosts.empty()) fill(ghosts, axis, side);
    }
  }
}

}  // namespace sundog::detail::inline stencil
