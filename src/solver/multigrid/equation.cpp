#include "solver/multigrid/equation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/transfer.hpp"

namespace sundog::detail::inline solver {
namespace {

// The condition numbers up to which float costs few more cycles. Rounding spoils a correction's
// residual by the precision times that number, and its energy by the precision times its root.
// Cycles alone are set back by the first, and conjugate gradients only by the second.
constexpr double condition_for_float_cycles = 6e5;
constexpr double condition_for_float_gradients = 1e10;
/// A wall whose ghosts are nearer to their images than this has too few digits left in a float.
constexpr double least_leak_for_float = 1e-4;

/// Within a small factor, or lower. Constants don't count where they solve the problem for f = 0.
double least_eigenvalue(const Equation& a, double least_coefficient) {
  double through_walls = 0;
  double first_wave = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    const LevelAxis& along = a.axes.axes[axis];
    const auto cells = static_cast<double>(along.extent);
    const double wave = along.weight() / (cells * cells);
    if (along.extent > 1) first_wave = std::min(first_wave, wave);
    if (along.periodic) continue;
    const double leak = 2 - a.ghost_scales[axis][0] - a.ghost_scales[axis][1];
    through_walls += std::min(wave, leak * along.weight() / cells);
  }
  return a.axes.shift + least_coefficient * (a.axes.is_singular() ? first_wave : through_walls);
}

bool float_will_do(const Equation& a, double least_coefficient, double most_condition) {
  for (const auto& sides : a.ghost_scales) {
    for (const double scale : sides) {
      if (scale < 1 && 1 - scale < least_leak_for_float) return false;
    }
  }
  return a.size <= most_condition * least_eigenvalue(a, least_coefficient);
}

}  // namespace

double power_of_two_below(double size) { return size > 0 ? std::ldexp(1.0, std::ilogb(size)) : 1; }

const EquationOperations& operations_between(const FieldCore& u, const Equation& a) {
  const auto choose = runs_on_gpu(u.kind()) ? gpu_equation_operations : host_equation_operations;
  return choose(u.cell().number, a.cycles.cell.number);
}

void Equation::choose_numbers(double least_coefficient, double most_condition) {
  narrows = cycles.cell.number == NumberType::float64 &&
            float_will_do(*this, least_coefficient, most_condition);
  if (narrows) cycles = {cycles.kind, cell_type<float>(), "float"};
}

Equation::Equation(const FieldCore& u, const FieldCore* coefficient, const LevelAxes& level_axes,
                   const Call& call)
    : axes(level_axes), grid(u.grid_handle()), cycles{u.kind(), u.cell(), u.spec().type_name} {
  double weights = 0;
  for (int axis = 3 - u.rank(); axis < 3; ++axis) {
    weights += axes.axes[axis].weight();
    for (int side = 0; side < 2 && !axes.axes[axis].periodic; ++side)
      ghost_scales[axis][side] = ghost_scale(u, axis, side);
  }
  size = axes.shift + weights;
  if (coefficient == nullptr) {
    choose_numbers(1, condition_for_float_cycles);
    if (narrows) unit = power_of_two_below(size);
    return;
  }

  // The user's rows needn't be contiguous.
  const FieldCore copy("Multigrid's coefficient", grid, cycles, nullptr, nowhere);
  copy_cells(copy.cells(), copy.kind(), coefficient->cells(), copy.kind(), copy.owned(),
             copy.cell_bytes());
  const auto [least, most] = operations_for(cycles).extremes(copy, call);
  if (least <= 0) {
    refuse("Multigrid: the coefficient \"", coefficient->label(),
           "\" must be finite and above 0 in every cell");
  }
  size = axes.shift + most * weights;
  coefficient_unit = power_of_two_below(most * std::sqrt(least / most));
  unit = power_of_two_below(axes.shift + coefficient_unit * weights);

  choose_numbers(least, condition_for_float_gradients);
  const FieldSpec spec = with_halo(cycles, u.rank(), 1, Boundary::clamp());
  resistivity = Owner(new FieldCore("Multigrid's resistivity", grid, spec, nullptr, nowhere));
  if (narrows)
    remainder = Owner(new FieldCore("Multigrid's remainder", grid, spec, nullptr, nowhere));
  operations_between(u, *this).set_resistivity(*this, copy);
  fill_all_ghosts(field_of(resistivity), call);
  if (narrows) fill_all_ghosts(field_of(remainder), call);
}

}  // namespace sundog::detail::inline solver
