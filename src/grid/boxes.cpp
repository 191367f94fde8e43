#include "grid/boxes.hpp"

#include <algorithm>

#include <sundog/core/error.hpp>

namespace sundog::detail::inline grid {

std::string to_string(const Index<3>& wide, int rank) {
  if (rank == 1) return to_string(narrow<1>(wide));
  return rank == 2 ? to_string(narrow<2>(wide)) : to_string(wide);
}

std::string to_string(const Box<3>& wide, int rank) {
  return concat(to_string(wide.low, rank), " to ", to_string(wide.high, rank));
}

Box<3> grown(const Box<3>& box, const PerSide<int, 3>& widths) {
  if (box.empty()) return box;
  return box.grown({widths[0].low, widths[1].low, widths[2].low},
                   {widths[0].high, widths[1].high, widths[2].high});
}

Box<3> slab(const Box<3>& outer, const Box<3>& inner, int axis, int side) {
  Box<3> limit = outer;
  for (int earlier = 0; earlier < axis; ++earlier) {
    limit.low[earlier] = inner.low[earlier];
    limit.high[earlier] = inner.high[earlier];
  }
  if (side == 0) {
    limit.high[axis] = inner.low[axis];
  } else {
    limit.low[axis] = inner.high[axis];
  }
  return intersection(outer, limit);
}

std::vector<Box<3>> shell(const Box<3>& outer, const Box<3>& inner) {
  if (outer.empty()) return {};
  if (inner.empty()) return {outer};
  std::vector<Box<3>> slabs;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      if (const Box<3> box = slab(outer, inner, axis, side); !box.empty()) slabs.push_back(box);
    }
  }
  return slabs;
}

std::vector<Box<3>> faces(const Box<3>& outer, const Box<3>& inner) {
  std::vector<Box<3>> slabs;
  for (int axis = 0; axis < 3; ++axis) {
    Box<3> beam = inner;
    beam.low[axis] = outer.low[axis];
    beam.high[axis] = outer.high[axis];
    for (const Box<3>& box : shell(beam, inner)) slabs.push_back(box);
  }
  return slabs;
}

std::vector<Box<3>> ghost_boxes(const Box<3>& owned, const PerSide<int, 3>& widths, bool corners) {
  if (owned.empty()) return {};
  return corners ? shell(grown(owned, widths), owned) : faces(grown(owned, widths), owned);
}

std::vector<Box<3>> tiles(const Box<3>& box, const Index<3>& extents) {
  std::vector<Box<3>> result;
  if (box.empty()) return result;
  for (std::int64_t i = box.low[0]; i < box.high[0]; i += extents[0]) {
    for (std::int64_t j = box.low[1]; j < box.high[1]; j += extents[1]) {
      for (std::int64_t k = box.low[2]; k < box.high[2]; k += extents[2]) {
        const Index<3> low(i, j, k);
        result.push_back(intersection(box, {low, low + extents}));
      }
    }
  }
  return result;
}

std::int64_t tile_count(const Index<3>& whole, const Index<3>& extents) {
  std::int64_t count = 1;
  for (int axis = 0; axis < 3; ++axis) count *= divide_up(whole[axis], extents[axis]);
  return count;
}

Index<3> leading_piece(const Box<3>& box, std::int64_t cells) {
  Index<3> extents;
  for (int axis = 2; axis >= 0; --axis) {
    extents[axis] = std::max<std::int64_t>(1, std::min(box.extent(axis), cells));
    cells /= extents[axis];
  }
  return extents;
}

}  // namespace sundog::detail::inline grid
