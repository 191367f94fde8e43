#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/multigrid/defect.hpp"
#include "solver/multigrid/levels.hpp"

namespace sundog::detail::inline solver {
namespace {

/// Only x is in the user's type. Rounding lets the residual that the steps carry along drift from
/// the true one, which therefore replaces it whenever it has fallen by a few digits.
class ConjugateGradients final : public Method {
 public:
  ConjugateGradients(const FieldCore& u, const Equation& a, const Call& call)
      : a_(a),
        levels_(u, a, call),
        defect_(u, a, field_of(finest().f)),
        direction_(levels_.new_vector("Multigrid's direction")),
        product_{operations().relaxation(finest().r, direction_, direction_, finest().a,
                                         {.keep = 0, .gain = -1, .load = 0}, nowhere)} {}

  double start(const Problem& problem) override {
    alignment_ = 0;
    return defect_.start(problem);
  }

  Progress improve(const Problem& problem, double goal, int most_cycles) override {
    const double enough = std::max(goal, defect_.norm() * trusted_gain());
    int cycles = 0;
    double carried = defect_.norm();
    do {
      ++cycles;
    } while (take_step(problem, carried) && carried > enough && cycles < most_cycles);
    const double old_scale = defect_.scale();
    const double norm = defect_.renew(problem, carried);
    alignment_ *= defect_.scale() / old_scale;  // only once, as the direction keeps its scale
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
    defect_.correct(problem, step, p);
    operations().combine(r, 1, r, -step, q, 0);
    carried = defect_.norm_of(r, call);
    return true;
  }

  const Equation& a_;
  Hierarchy levels_;
  Defect defect_;
  Owner direction_;
  std::vector<SharedStage> product_;
  double alignment_ = 0;  ///< of the last residual with its correction; 0 for a fresh start
};

}  // namespace

std::unique_ptr<Method> make_conjugate_gradients(const FieldCore& u, const Equation& a,
                                                 const Call& call) {
  return std::make_unique<ConjugateGradients>(u, a, call);
}

}  // namespace sundog::detail::inline solver
