#pragma once

#include <vector>

#include <sundog/grid/detail/axes.hpp>
#include <sundog/grid/per_side.hpp>

namespace sundog::detail::inline grid {

/// `box` with these widths added; an empty box stays empty.
Box<3> grown(const Box<3>& box, const PerSide<int, 3>& widths);

/// The slab of `outer` that lies beyond one side of `inner`, and within `inner` on earlier axes.
/// The six slabs cover what `outer` has beyond `inner` exactly once.
Box<3> slab(const Box<3>& outer, const Box<3>& inner, int axis, int side);

/// The slabs that are not empty; all of `outer` if `inner` is.
std::vector<Box<3>> shell(const Box<3>& outer, const Box<3>& inner);

/// The same without edges and corners: the slabs are within `inner` on every other axis.
std::vector<Box<3>> faces(const Box<3>& outer, const Box<3>& inner);

/// The shell, or only the faces, of these widths around `owned`.
std::vector<Box<3>> ghost_boxes(const Box<3>& owned, const PerSide<int, 3>& widths, bool corners);

/// Cuts `box` into tiles of at most these extents, from its low corner, in row-major order.
std::vector<Box<3>> tiles(const Box<3>& box, const Index<3>& extents);

/// How many tiles that gives for a box of the extents `whole`.
std::int64_t tile_count(const Index<3>& whole, const Index<3>& extents);

/// The extents of the largest row-major piece of `box` that has at most `cells` cells.
Index<3> leading_piece(const Box<3>& box, std::int64_t cells);

}  // namespace sundog::detail::inline grid
