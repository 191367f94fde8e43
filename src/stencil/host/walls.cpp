#include "stencil/host/walls.hpp"

#include "stencil/pass/wall_ghosts.hpp"

namespace sundog::detail::inline stencil {

void RingWalls::fill(const Box<3>& box, const PassSchedule::Read& read) const {
  for_each_wall_read(field, box, read, [&](const Box<3>& ghosts, int axis, int side) {
    if (!functions[axis][side] && field.is_constant(axis, side)) return load(field, ring, ghosts);
    for (Box<3> layer = ghosts; layer.low[axis] < ghosts.high[axis]; ++layer.low[axis]) {
      layer.high[axis] = layer.low[axis] + 1;
      fill_layer(layer, axis, side);
    }
  });
}

void RingWalls::fill_layer(const Box<3>& layer, int axis, int side) const {
  const std::optional<int>& function = functions[axis][side];
  Index<3> image = layer.low;
  image[axis] = image_in_wall(function ? BoundaryKind::function : field.walls[axis][side],
                              image[axis], field.domain.high[axis], field.staggered[axis]);
  ring.copy(layer, ring, image);
  if (function) {
    ring.change_cells(layer, [this, &wall = kernels[*function]](std::byte* cell, Index<3> ghost) {
      for (int along = 0; along < 3; ++along) {
        if (period[along] > 0) ghost[along] = wrapped(ghost[along], period[along]);
      }
      wall.host.wall(wall.functor, cell, ghost, step);
    });
  } else if (const std::byte* reflection = field.reflection(axis, side, layer.low[axis])) {
    ring.reflect(layer, field.cell, reflection);
  }
}

}  // namespace sundog::detail::inline stencil
