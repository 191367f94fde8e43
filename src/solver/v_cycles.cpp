#include <utility>

#include "solver/levels.hpp"
#include "solver/method.hpp"

namespace sundog::detail::inline solver {
namespace {

/// Of the finest level's smoothing after one correction and before the next, which share a pass.
constexpr double damping = 0.03;

/// The finest level is the user's own x and f.
class VCycles final : public Method {
 public:
  VCycles(const FieldCore& u, const Equation& a, const Call& call)
      : levels_(u, a, call), gains_(a.axes.smoothing_weights(damping, false)) {}

  double start(const Problem& problem) override {
    copy_untouched_ghosts(field_of(problem.x));
    residual_ = {levels_.residual(finest(), finest().r, problem.x, problem.f, problem.mean)};
    smoothing_ = levels_.smoothing(finest(), problem.x, problem.f, gains_, problem.mean);
    smoothing_.push_back(residual_.front());
    is_smooth_ = false;
    levels_.run(residual_);
    return levels_.operations().norm(field_of(finest().r), problem.call);
  }

  Progress improve(const Problem& problem, double, int) override {
    if (!std::exchange(is_smooth_, true)) smooth(problem);
    levels_.correct(0, field_of(problem.x));
    smooth(problem);
    return {1, levels_.operations().norm(field_of(finest().r), problem.call)};
  }

 private:
  const Level& finest() const { return levels_.finest(); }

  void smooth(const Problem& problem) const {
    const bool is_done = levels_.operations().relax_in_turn(problem.x, problem.f, finest().a,
                                                            gains_, problem.mean, nowhere);
    levels_.run(is_done ? residual_ : smoothing_);
  }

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
  std::vector<double> gains_;
  std::vector<SharedStage> residual_;
  std::vector<SharedStage> smoothing_;  ///< which ends with the residual
  bool is_smooth_ = false;
};

}  // namespace

std::unique_ptr<Method> make_v_cycles(const FieldCore& u, const Equation& a, const Call& call) {
  return std::make_unique<VCycles>(u, a, call);
}

}  // namespace sundog::detail::inline solver
