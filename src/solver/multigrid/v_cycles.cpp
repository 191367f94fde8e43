#include <utility>

#include "solver/multigrid/defect.hpp"
#include "solver/multigrid/levels.hpp"

namespace sundog::detail::inline solver {
namespace {

/// The finest level's smoothing. That after one correction and that before the next are one, so
/// that they share a pass.
class FinestSmoothing {
 public:
  /// The levels must outlive this.
  FinestSmoothing(const Hierarchy& levels, const Owner& x, const Owner& f, double mean)
      : levels_(levels),
        x_(x),
        f_(f),
        mean_(mean),
        gains_(levels.gains(levels.finest(), 0.03)),
        steps_(levels.smoothing(levels.finest(), x, f, gains_, mean)),
        residual_{levels.residual(levels.finest(), levels.finest().r, x, f, mean)},
        both_(steps_) {
    both_.push_back(residual_.front());
  }

  void smooth() const {
    if (!smooth_in_turn()) levels_.run(steps_);
  }
  /// Leaves it in the finest level's r.
  void find_residual() const { levels_.run(residual_); }
  void smooth_and_find_residual() const { levels_.run(smooth_in_turn() ? residual_ : both_); }

 private:
  bool smooth_in_turn() const {
    return levels_.operations().relax_in_turn(x_, f_, levels_.finest().a, gains_, mean_, nowhere);
  }

  const Hierarchy& levels_;
  Owner x_, f_;
  double mean_;
  std::vector<double> gains_;
  std::vector<SharedStage> steps_, residual_, both_;
};

/// The finest level is the user's own x and f.
class VCycles final : public Method {
 public:
  VCycles(const FieldCore& u, const Equation& a, const Call& call) : levels_(u, a, call) {}

  double start(const Problem& problem) override {
    copy_untouched_ghosts(field_of(problem.x));
    smoothing_ = std::make_unique<FinestSmoothing>(levels_, problem.x, problem.f, problem.mean);
    is_smooth_ = false;
    smoothing_->find_residual();
    return levels_.operations().norm(field_of(finest().r), problem.call);
  }

  Progress improve(const Problem& problem, double, int) override {
    if (!std::exchange(is_smooth_, true)) smoothing_->smooth_and_find_residual();
    levels_.correct(0, field_of(problem.x));
    smoothing_->smooth_and_find_residual();
    return {1, levels_.operations().norm(field_of(finest().r), problem.call)};
  }

 private:
  const Level& finest() const { return levels_.finest(); }

  /// Smoothing passes through r, so that needs the ghosts which the user has filled.
  void copy_untouched_ghosts(const FieldCore& x) const {
    const FieldCore& r = field_of(finest().r);
    for (int wall = 0; wall < 6; ++wall) {
      const int axis = wall / 2;
      const int side = wall % 2;
      const LevelAxis& along = finest().axes.axes[axis];
      if (along.periodic || x.wall(axis, side) != BoundaryKind::untouched) continue;
      Box<3> ghosts = x.owned();
      ghosts.low[axis] = side == 0 ? -1 : along.extent;
      ghosts.high[axis] = ghosts.low[axis] + 1;
      copy_cells(r.cells(), r.kind(), x.cells(), x.kind(), intersection(ghosts, r.with_ghosts()),
                 r.cell_bytes());
    }
  }

  Hierarchy levels_;
  std::unique_ptr<FinestSmoothing> smoothing_;
  bool is_smooth_ = false;
};

/// Iterative refinement: cycles in float find a correction to x, two at a time. A third would gain
/// more digits than a float has left.
class RefinedCycles final : public Method {
 public:
  RefinedCycles(const FieldCore& u, const Equation& a, const Call& call)
      : levels_(u, a, call),
        defect_(u, a, field_of(levels_.finest().f)),
        smoothing_(levels_, levels_.finest().u, levels_.finest().f, 0) {}

  double start(const Problem& problem) override {
    is_smooth_ = false;
    return defect_.start(problem);
  }

  Progress improve(const Problem& problem, double goal, int most_cycles) override {
    const Level& finest = levels_.finest();
    const FieldCore &e = field_of(finest.u), &f = field_of(finest.f), &r = field_of(finest.r);
    levels_.operations().clear(e);
    if (std::exchange(is_smooth_, true)) {
      levels_.operations().combine(r, 1, f, 0, f, 0);
    } else {
      smoothing_.smooth_and_find_residual();
    }
    levels_.correct(0, e);
    smoothing_.smooth_and_find_residual();
    // One cycle seldom gains three digits, so the norm is wanted only near the goal.
    const bool goes_on =
        most_cycles > 1 && (defect_.norm() > 1e3 * goal || defect_.norm_of(r, problem.call) > goal);
    if (goes_on) {
      levels_.correct(0, e);
      smoothing_.smooth();
    }
    defect_.correct(problem, 1, e);
    return {goes_on ? 2 : 1, defect_.renew(problem, defect_.norm())};
  }

 private:
  Hierarchy levels_;
  Defect defect_;
  FinestSmoothing smoothing_;
  bool is_smooth_ = false;
};

}  // namespace

std::unique_ptr<Method> make_v_cycles(const FieldCore& u, const Equation& a, const Call& call) {
  if (a.narrows) return std::make_unique<RefinedCycles>(u, a, call);
  return std::make_unique<VCycles>(u, a, call);
}

}  // namespace sundog::detail::inline solver
