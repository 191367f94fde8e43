#include "solver/multigrid/axes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "solver/multigrid/operations.hpp"

namespace sundog::detail::inline solver {
namespace {

LevelWall wall_of(const FieldCore& u, int axis, int side, double spacing) {
  switch (u.wall(axis, side)) {
    case BoundaryKind::clamp:
    case BoundaryKind::mirror:
    case BoundaryKind::antimirror:
    case BoundaryKind::signed_mirror:
      return ghost_scale(u, axis, side) > 0 ? LevelWall{0, 1} : LevelWall{1, 0};
    case BoundaryKind::robin: {
      const auto [a, b] = Wall::weights(u.spec().boundary[axis][side]);
      if (a * b < 0) {
        fail("Multigrid: a robin wall of \"", u.label(), "\" needs a and b of one sign, not ", a,
             " and ", b);
      }
      return {std::abs(a), std::abs(b) * spacing};
    }
    default:
      return {1, spacing / 2};  // the ghost itself is given
  }
}

}  // namespace

double ghost_scale(const FieldCore& u, int axis, int side) {
  const BoundaryKind kind = u.wall(axis, side);
  if (!reflects(kind)) return kind == BoundaryKind::clamp || kind == BoundaryKind::mirror ? 1 : 0;
  const std::vector<std::byte> reflection = u.reflection(axis, side, 1);
  double scale = 0;
  visit_scalar(u.cell(), [&]<class T>(T) {
    scale = static_cast<double>(*reinterpret_cast<const T*>(reflection.data()));
  });
  return scale;
}

double LevelAxis::share() const {
  if (extent > 1) return 1;
  return periodic ? 0 : 1 - (walls[0].scale(width_at(0)) + walls[1].scale(width_at(1))) / 2;
}

LevelAxes::LevelAxes(const FieldCore& u, const PerAxis<double, 3>& spacing, double shift_by)
    : shift(shift_by) {
  for (int axis = 3 - u.rank(); axis < 3; ++axis) {
    axes[axis] = {u.domain().high[axis], spacing[axis], u.grid().periodic(axis)};
    for (int side = 0; side < 2 && !axes[axis].periodic; ++side)
      axes[axis].walls[side] = wall_of(u, axis, side, spacing[axis]);
  }
}

bool LevelAxes::is_singular() const {
  return shift == 0 && std::ranges::all_of(axes, [](const LevelAxis& axis) {
           return axis.walls[0].a == 0 && axis.walls[1].a == 0;
         });
}

PerAxis<int, 3> LevelAxes::factors() const {
  double narrowest = std::numeric_limits<double>::infinity();
  for (const LevelAxis& axis : axes) {
    if (axis.extent > 1) narrowest = std::min(narrowest, axis.spacing);
  }
  PerAxis<int, 3> factors = 1;
  for (int a = 0; a < 3; ++a) {
    if (axes[a].extent > 1 && axes[a].spacing < std::numbers::sqrt2 * narrowest) factors[a] = 2;
  }
  return factors;
}

LevelAxes LevelAxes::coarser(bool nested) const {
  LevelAxes next = *this;
  for (int a = 0; a < 3; ++a) {
    if (factors()[a] == 1) continue;
    LevelAxis& axis = next.axes[a];
    if (nested) axis.last_width = (axis.last_width + (axis.extent % 2 == 0 ? 1 : 0)) / 2;
    axis.extent = divide_up(axis.extent, 2);
    axis.spacing *=
        nested ? 2 : static_cast<double>(axes[a].extent) / static_cast<double>(axis.extent);
  }
  return next;
}

std::vector<double> LevelAxes::smoothing_weights(double damping, bool jacobi) const {
  // The modes that oscillate along some axis that is coarsened have eigenvalues from low to high.
  double common = jacobi ? 0 : shift;
  double widest = 0;
  double least = std::numeric_limits<double>::infinity();
  for (int a = 0; a < 3; ++a) {
    const double diagonal = 2 * axes[a].weight() * axes[a].share();
    if (axes[a].extent > 1) widest += 2 * diagonal;
    if (axes[a].extent == 1 && !jacobi) common += diagonal;
    if (factors()[a] > 1) least = std::min(least, diagonal);
  }
  if (widest == 0) return std::vector<double>(2, jacobi ? 1 : 1 / common);
  const double high = jacobi ? 2 : common + widest;
  const double low = jacobi ? 2 * least / widest : common + least;

  // Chebyshev's recurrence gives the damping, and no library function that might round otherwise.
  const double centre = (high + low) / 2;
  const double radius = (high - low) / 2;
  int degree = 1;
  for (double before = 1, value = centre / radius;
       degree % 2 == 1 || (value * damping < 1 && degree < most_smoothing_steps); ++degree) {
    before = std::exchange(value, 2 * centre / radius * value - before);
  }
  // Taken from both ends in turn, no step lets a mode grow far. In float, any library's cosine
  // gives the same.
  std::vector<double> weights;
  for (int root = 0; root < degree / 2; ++root) {
    const double offset =
        radius * static_cast<float>(std::cos(std::numbers::pi * (root + 0.5) / degree));
    weights.insert(weights.end(), {1 / (centre + offset), 1 / (centre - offset)});
  }
  return weights;
}

}  // namespace sundog::detail::inline solver
