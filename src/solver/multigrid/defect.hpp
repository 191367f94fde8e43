#pragma once

#include <cmath>

#include "solver/multigrid/method.hpp"

namespace sundog::detail::inline solver {

/// The true residual of a problem, as the right side of cycles that solve for a correction to x.
/// It has their type, and is scaled so that its norm is near 1. All calls are collective.
class Defect {
 public:
  /// The equation and `field` must outlive this.
  Defect(const FieldCore& u, const Equation& a, const FieldCore& field)
      : a_(a), between_(operations_between(u, a)), field_(field) {}

  /// Computes it for an x that has its ghosts, and returns its unscaled norm.
  double start(const Problem& problem) {
    const FieldCore& x = field_of(problem.x);
    const double bound =
        problem.reference + a_.size * operations_for(x.spec()).norm(x, problem.call);
    return std::isfinite(bound) ? compute(problem, bound) : bound;
  }

  /// The same after corrections, for a norm that is within many digits of `expected`.
  double renew(const Problem& problem, double expected) {
    problem.ghosts.start_and_finish();
    return compute(problem, expected);
  }

  /// Adds to x a multiple of a correction that the cycles have found.
  void correct(const Problem& problem, double step, const FieldCore& correction) const {
    between_.advance(field_of(problem.x), step / scale_ / a_.unit, correction);
  }

  /// The unscaled norm of a residual that has the present scale.
  double norm_of(const FieldCore& residual, const Call& call) const {
    return operations_for(a_.cycles).norm(residual, call) / scale_;
  }
  /// As it was last computed.
  double norm() const { return norm_; }
  double scale() const { return scale_; }

 private:
  double compute(const Problem& problem, double expected) {
    if (expected > 0) scale_ = 1 / power_of_two_below(expected);
    between_.residual(field_, scale_, a_, field_of(problem.x), field_of(problem.f), problem.mean);
    return norm_ = norm_of(field_, problem.call);
  }

  const Equation& a_;
  const EquationOperations& between_;
  const FieldCore& field_;
  double scale_ = 1;
  double norm_ = 0;
};

}  // namespace sundog::detail::inline solver
