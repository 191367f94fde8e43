#pragma once

#include "solver/multigrid/axes.hpp"
#include "solver/multigrid/operations.hpp"

namespace sundog::detail::inline solver {

/// The user's A, and the numbers in which cycles approximate it. Those are floats for doubles too,
/// unless A is too badly conditioned for that.
///
/// A varying coefficient is kept as its reciprocal in each cell, the *resistivity*, from which a
/// face's harmonic mean is one division away. Where floats stand for doubles it is the sum of two,
/// of which the cycles read the first.
struct Equation {
  /// Collective. `coefficient` may be null. Throws unless it is finite and above 0.
  Equation(const FieldCore& u, const FieldCore* coefficient, const LevelAxes& level_axes,
           const Call& call);

  bool varies() const { return resistivity.get() != nullptr; }
  /// That of a face across this axis, between cells of resistivity 1.
  double conductance(int axis) const { return coefficient_unit * axes.axes[axis].weight(); }

  LevelAxes axes;
  Owner grid;
  FieldSpec cycles;      ///< the kind and the type of the cycles' fields
  bool narrows = false;  ///< whether that isn't the user's type
  double ghost_scales[3][2] = {};
  double size = 0;  ///< within a small factor of A's norm

  // Powers of two that keep a float in range, and so change no bit.
  double coefficient_unit = 1;
  double unit = 1;  ///< the cycles have A divided by this

  Owner resistivity;  ///< with its ghosts
  Owner remainder;    ///< likewise

 private:
  void choose_numbers(double least_coefficient, double most_condition);
};

/// The greatest power of two that is no more than `size`, or 1 for 0.
double power_of_two_below(double size);

/// What is computed between the user's fields and those of the cycles, for one pair of types on one
/// kind of hardware. Fields have contiguous rows, and `x` has its ghosts.
class EquationOperations {
 public:
  virtual void set_resistivity(const Equation& a, const FieldCore& coefficient) const = 0;

  /// Collective. The exact sum of the *right side*: f, and what the walls add to it.
  virtual double right_side_sum(const Equation& a, const FieldCore& x, const FieldCore& f,
                                const Call& call) const = 0;
  /// Collective. That of its squares, once `mean` is taken off.
  virtual double right_side_squares(const Equation& a, const FieldCore& x, const FieldCore& f,
                                    double mean, const Call& call) const = 0;

  /// r = scale * (f - mean - A x)
  virtual void residual(const FieldCore& r, double scale, const Equation& a, const FieldCore& x,
                        const FieldCore& f, double mean) const = 0;
  /// x += step * direction
  virtual void advance(const FieldCore& x, double step, const FieldCore& direction) const = 0;

 protected:
  ~EquationOperations() = default;
};

/// For the type of the user's fields, and one for the cycles that is no wider.
const EquationOperations& host_equation_operations(NumberType user, NumberType cycles);
const EquationOperations& gpu_equation_operations(NumberType user, NumberType cycles);

const EquationOperations& operations_between(const FieldCore& u, const Equation& a);

}  // namespace sundog::detail::inline solver
