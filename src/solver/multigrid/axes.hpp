#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <sundog/grid/detail/field_core.hpp>

// A level of multigrid as far as it is one number for each axis: how it coarsens, and how it is
// smoothed. Nothing here depends on the PEs.
namespace sundog::detail::inline solver {

/// A wall for corrections, which have no values of their own: a u + b du/dn = 0, in units of
/// length.
struct LevelWall {
  double a = 0;
  double b = 1;

  /// A ghost over its image, for cells of this width.
  double scale(double spacing) const { return (b / spacing - a / 2) / (b / spacing + a / 2); }
};

/// A ghost of the field's over its image, as the field itself rounds that.
double ghost_scale(const FieldCore& u, int axis, int side);

struct LevelAxis {
  std::int64_t extent = 1;
  double spacing = 1;
  bool periodic = true;  ///< as an axis that the field lacks counts
  LevelWall walls[2];
  double last_width = 1;  ///< of the last cell, in spacings

  /// That of the cell at a wall.
  double width_at(int side) const { return spacing * (side == 1 || extent == 1 ? last_width : 1); }
  double weight() const { return 1 / (spacing * spacing); }
  /// The share of its two faces that a cell has in the diagonal. It matters only for a single cell,
  /// whose ghosts are both its own images.
  double share() const;
};

struct LevelAxes {
  /// Those of the field's own grid. Throws for walls that make the problem indefinite.
  LevelAxes(const FieldCore& u, const PerAxis<double, 3>& spacing, double shift_by);

  Index<3> extents() const { return {axes[0].extent, axes[1].extent, axes[2].extent}; }
  /// Whether constants solve the problem for f = 0.
  bool is_singular() const;
  /// 2 for each axis along which cells are coupled about as strongly as along any, else 1.
  PerAxis<int, 3> factors() const;
  /// With `nested`, a cell is two of this level's, and the last of an odd number stays alone.
  /// Otherwise the cells are all of one width.
  LevelAxes coarser(bool nested) const;

  /// The weights of Richardson's steps that are best for the modes which the next level lacks:
  /// Chebyshev's polynomial, of the least even degree that damps them all by this factor. For
  /// `jacobi` they are relative to the diagonal.
  std::vector<double> smoothing_weights(double damping, bool jacobi) const;

  std::array<LevelAxis, 3> axes;
  double shift;
};

}  // namespace sundog::detail::inline solver
