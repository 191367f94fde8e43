#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/levels.hpp"
#include "solver/method.hpp"

namespace sundog::detail::inline solver {
namespace {

/// Only x is in the user's type. The other vectors are in that of the cycles, and scaled so that
/// the residual is near 1. Rounding lets the residual that the steps carry along drift from the
/// true one, which therefore replaces it whenever it has fallen by a few digits.
class ConjugateGradients final : public Method {
 public:
  ConjugateGradients(const FieldCore& u, const Equation& a, const Call& call)
      : a_(a),
        between_(operations_between(u, a)),
        levels_(u, a, call),
        direction_(levels_.new_vector("Multigrid's direction")),
        product_{operations().relaxation(finest().r, direction_, direction_, finest().a,
                                         {.keep = 0, .gain = -1, .load = 0}, nowhere)} {}

  double start(const Problem& problem) override {
    const FieldCore& x = field_of(problem.x);
    const double bound =
        problem.reference + a_.size * operations_for(x.spec()).norm(x, problem.call);
    if (!std::isfinite(bound)) return bound;
    alignment_ = 0;
    return replace_residual(problem, bound);
  }

  Progress improve(const Problem& problem, double goal, int most_cycles) override {
    const double enough = std::max(goal, norm_ * trusted_gain());
    int cycles = 0;
    double carried = norm_;
    do {
      ++cycles;
    } while (take_step(problem, carried) && carried > enough && cycles < most_cycles);
    problem.ghosts.start_and_finish();
    const double norm = replace_residual(problem, carried);
    // A residual that has jumped is no longer orthogonal to the earlier directions.
    if (std::abs(norm - carried) > 0.1 * norm) alignment_ = 0;
    return {cycles, norm};
  }

 private:
  const Operations& operations() const { return levels_.operations(); }
  const Level& finest() const { return levels_.finest(); }

  double trusted_gain() const {
    return a_.cycles.cell.number == NumberType::float32 ? 1e-3 : 1e-10;
  }

  /// Scales the true residual for a norm of about `expected`, and returns its own.
  double replace_residual(const Problem& problem, double expected) {
    const FieldCore& r = field_of(finest().f);
    // A residual that the steps have made 0 is in truth as large as rounding leaves it.
    const double scale = expected > 0 ? 1 / power_of_two_below(expected) : scale_;
    alignment_ *= scale / std::exchange(scale_, scale);  // once: the direction keeps its scale
    between_.residual(r, scale_, a_, field_of(problem.x), field_of(problem.f), problem.mean);
    return norm_ = operations().norm(r, problem.call) / scale_;
  }

  /// False if rounding has left no step to take.
  bool take_step(const Problem& problem, double& carried) {
    const FieldCore &p = field_of(direction_), &q = field_of(finest().r);
    const FieldCore &r = field_of(finest().f), &z = field_of(finest().u);
    const Call& call = problem.call;
    // Rounding gives the residual a mean, which no step could remove.
    if (a_.axes.is_singular()) operations().combine(r, 1, r, 0, r, -operations().mean(r, call));
    levels_.cycle(0);
    const double earlier = std::exchange(alignment_, operations().dot(r, z, call));
    operations().combine(p, 1, z, earlier == 0 ? 0 : alignment_ / earlier, earlier == 0 ? z : p, 0);
    levels_.run(product_);
    const double step = alignment_ / operations().dot(p, q, call);
    if (!(step > 0) || std::isinf(step)) {
      alignment_ = 0;
      return false;
    }
    between_.advance(field_of(problem.x), step / scale_ / a_.unit, p);
    operations().combine(r, 1, r, -step, q, 0);
    carried = operations().norm(r, call) / scale_;
    return true;
  }

  const Equation& a_;
  const EquationOperations& between_;
  Hierarchy levels_;
  Owner direction_;
  std::vector<SharedStage> product_;

  double scale_ = 1;
  double norm_ = 0;       ///< of the last true residual
  double alignment_ = 0;  ///< of the last residual with its correction; 0 for a fresh start
};

}  // namespace

std::unique_ptr<Method> make_conjugate_gradients(const FieldCore& u, const Equation& a,
                                                 const Call& call) {
  return std::make_unique<ConjugateGradients>(u, a, call);
}

}  // namespace sundog::detail::inline solver
