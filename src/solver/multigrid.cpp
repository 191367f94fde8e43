#include <sundog/solver/multigrid.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/log.hpp"
#include "grid/boxes.hpp"
#include "grid/ghost_sources.hpp"
#include "solver/levels.hpp"
#include "stencil/overlap.hpp"

namespace sundog::detail::inline solver {
namespace {

bool is_centred(const FieldCore& field) { return field.domain() == field.grid().domain(); }

void check_like(const FieldCore& u, const FieldCore& other) {
  check_together("Multigrid", u, other);
  if (!is_centred(other)) {
    fail("Multigrid: \"", other.label(),
         "\" is staggered between walls, and cells must be centred there");
  }
  const CellType cell = other.cell();
  if (cell.components != 1 || cell.number != u.cell().number ||
      (cell.number != NumberType::float32 && cell.number != NumberType::float64)) {
    fail("Multigrid: the cells must all be floats or all doubles, unlike those of ",
         other.signature());
  }
}

void check_halo(const FieldCore& u) {
  for (int axis = 3 - u.rank(); axis < 3; ++axis) {
    if (std::min(u.halo()[axis].low, u.halo()[axis].high) > 0) continue;
    fail("Multigrid: \"", u.label(), "\" needs ghosts on every side; give it {.halo = 1}");
  }
}

/// Repeats cycles, or with a varying coefficient uses them inside conjugate gradients.
class Solver final : public MultigridCore {
 public:
  Solver(Owner u, const FieldCore* coefficient, const LevelAxes& axes, const Call& call)
      : model_(std::move(u)), levels_(field_of(model_), coefficient, axes, call) {
    if (!levels_.varies()) return;
    direction_ = levels_.new_vector("Multigrid's direction");
    product_ = {operations().relaxation(finest().r, direction_, direction_, finest().a,
                                        {.keep = 0, .gain = -1, .load = 0}, nowhere)};
  }

  SolveResult solve(const Owner& u, const Owner& f, const SolveOptions& options,
                    SourceLine where) override {
    const bool in_float = field_of(model_).cell().number == NumberType::float32;
    const double tolerance = options.tolerance.value_or(in_float ? 1e-4 : 1e-10);
    const Call call = Call("Multigrid::solve", concat("tolerance ", tolerance), where)
                          .with("u", field_of(u).signature())
                          .with("f", field_of(f).signature())
                          .with("max_cycles", options.max_cycles)
                          .with("solver", field_of(finest().r).signature());
    meet(field_of(model_).team(), call);
    if (!(tolerance >= 0) || options.max_cycles < 0) {
      fail("Multigrid: the tolerance and max_cycles must not be negative, but are ", tolerance,
           " and ", options.max_cycles);
    }
    if (u.get() != given_u_.get() || f.get() != f_.get()) take(u, f, call);

    const FieldCore& given = field_of(u);
    const FieldCore& x = field_of(x_);
    if (&x != &given) copy(x, given, given.with_ghosts());
    const SolveResult result = improve(tolerance, options.max_cycles, call);
    if (&x != &given) copy(given, x, given.owned());
    poison_ghosts(given, given.halo());
    log_info("Multigrid: ", result.cycles, " cycles to a residual of ", result.residual);
    return result;
  }

 private:
  const Operations& operations() const { return levels_.operations(); }
  const Level& finest() const { return levels_.finest(); }

  static void copy(const FieldCore& to, const FieldCore& from, const Box<3>& box) {
    copy_cells(to.cells(), to.kind(), from.cells(), from.kind(), box, to.cell_bytes());
  }

  void take(const Owner& u, const Owner& f, const Call& call) {
    const FieldCore& model = field_of(model_);
    const FieldCore& given = field_of(u);
    agree(model.team(), call, [&] {
      check_like(model, given);
      check_like(model, field_of(f));
      check_halo(given);
      if (overlap_of(given, field_of(f)) != Overlap::none)
        fail("Multigrid: u and f must be two fields");
      if (&given == &model || given.has_the_walls_of(model)) return;
      fail("Multigrid: the solver was made for the walls of ", model.signature(), ", not for ",
           given.signature());
    });
    given_u_ = f_ = {};
    x_ = u;
    const bool needs_a_copy =
        given.is_wrapped() &&
        (runs_on_gpu(given.kind()) || given.cells().strides[2] != given.cell_bytes());
    if (std::ranges::max(allgather_values(model.team(), call, needs_a_copy ? 1 : 0)) > 0)
      x_ = Owner(new FieldCore(given.label(), given.grid_handle(), given.spec(), nullptr, nowhere));
    const FieldCore& x = field_of(x_);
    const auto wanted = [&](int pe) {
      return ghost_boxes(x.owned_by(pe), field_of(finest().r).halo(), false);
    };
    ghosts_ = make_exchange(call, {ghosts_in_place(x, x.cells(), wanted)});
    given_u_ = u;
    f_ = f;
  }

  /// Leaves in `r` the residual of a guess of zero: f, and what the walls add.
  void set_right_side() const {
    const FieldCore& r = field_of(finest().r);
    const FieldCore& x = field_of(x_);
    copy(r, field_of(f_), r.owned());
    ghosts_->start_and_finish();
    for (int wall = 0; wall < 6; ++wall) {
      const int axis = wall / 2;
      const int side = wall % 2;
      const LevelAxis& along = finest().axes.axes[axis];
      if (along.periodic) continue;
      operations().add_wall(r, x, finest().a, axis, side, ghost_scale(x, axis, side));
      // Smoothing passes through r, so that needs the ghosts which the user has filled.
      if (x.wall(axis, side) != BoundaryKind::untouched || levels_.varies()) continue;
      Box<3> ghosts = x.owned();
      ghosts.low[axis] = side == 0 ? -1 : along.extent;
      ghosts.high[axis] = ghosts.low[axis] + 1;
      copy(r, x, intersection(ghosts, r.with_ghosts()));
    }
  }

  double norm_of(const Owner& field, const Call& call, double mean = 0) const {
    return std::sqrt(operations().dot(field_of(field), field_of(field), mean, call));
  }
  double mean_of(const FieldCore& field, const Call& call) const {
    return operations().sum(field, call) / static_cast<double>(field.domain().size());
  }

  SolveResult improve(double tolerance, int max_cycles, const Call& call) const {
    const FieldCore& x = field_of(x_);
    const bool singular = finest().axes.is_singular();
    set_right_side();
    const double mean = singular ? mean_of(field_of(finest().r), call) : 0;
    const double reference = norm_of(finest().r, call, mean);
    const Owner& r = levels_.varies() ? finest().f : finest().r;
    const std::vector<SharedStage> residual{levels_.residual(finest(), r, x_, f_, mean)};
    levels_.run(residual);
    double norm = norm_of(r, call);
    if (!std::isfinite(reference) || !std::isfinite(norm)) {
      fail("Multigrid: \"", field_of(f_).label(), "\", the first guess \"", x.label(),
           "\" or its walls hold NaN, infinity, or numbers whose squares overflow");
    }
    if (reference == 0) {
      operations().combine(x, 0, x, 0, x, 0);
      return {0, true, 0};
    }

    std::vector<double> gains;
    std::vector<SharedStage> smoothing;
    if (!levels_.varies()) {
      constexpr double damping = 0.03;  // after one correction and before the next, in one pass
      gains = finest().axes.smoothing_weights(damping, false);
      smoothing = levels_.smoothing(finest(), x_, f_, gains, mean);
      smoothing.push_back(residual.front());
    }
    const auto smooth = [&] {
      const bool is_done = operations().relax_in_turn(x_, f_, finest().a, gains, mean, nowhere);
      levels_.run(is_done ? residual : smoothing);
    };
    const double goal = tolerance * reference;
    int cycles = 0;
    // Where rounding stops it, a cycle or a whole run of conjugate gradients gains little.
    for (double before = std::numeric_limits<double>::infinity();
         norm > goal && cycles < max_cycles && norm < 0.8 * before;) {
      if (levels_.varies()) {
        cycles +=
            conjugate_gradients(std::max(goal, norm * most_gain()), max_cycles - cycles, call);
        levels_.run(residual);
      } else {
        if (cycles++ == 0) smooth();
        levels_.correct(0, x);
        smooth();
      }
      const double earlier = std::exchange(norm, norm_of(r, call));
      if (cycles > 1) before = earlier;  // the first may trade a smooth residual for a rough one
    }
    if (singular) {
      operations().combine(x, 1, x, 0, x, -mean_of(x, call));
      levels_.run(residual);
      norm = norm_of(r, call);
    }
    return {cycles, norm <= goal, norm / reference};
  }

  /// Beyond this, the residual that conjugate gradients carry along has left the true one.
  double most_gain() const {
    return field_of(model_).cell().number == NumberType::float32 ? 1e-6 : 1e-14;
  }

  /// From the residual in the finest level's f, until the one that it carries along meets the goal.
  /// Returns its cycles.
  int conjugate_gradients(double goal, int max_cycles, const Call& call) const {
    const FieldCore &x = field_of(x_), &p = field_of(direction_), &q = field_of(finest().r);
    const FieldCore &r = field_of(finest().f), &z = field_of(finest().u);
    const bool singular = finest().axes.is_singular();
    double earlier = 0;
    for (int cycles = 1;; ++cycles) {
      // Rounding gives the residual a mean, which no step could remove.
      if (singular) operations().combine(r, 1, r, 0, r, -mean_of(r, call));
      levels_.cycle(0);
      const double alignment = operations().dot(r, z, 0, call);
      operations().combine(p, 1, z, cycles == 1 ? 0 : alignment / earlier, cycles == 1 ? z : p, 0);
      earlier = alignment;
      levels_.run(product_);
      const double step = alignment / operations().dot(p, q, 0, call);
      if (!(step > 0) || std::isinf(step)) return cycles;
      operations().combine(x, 1, x, step, p, 0);
      operations().combine(r, 1, r, -step, q, 0);
      if (cycles == max_cycles || norm_of(finest().f, call) <= goal) return cycles;
    }
  }

  Owner model_;  ///< the field that the solver was made for
  Hierarchy levels_;
  Owner direction_;
  std::vector<SharedStage> product_;

  // Of the last call. `x_` is its u, or a copy of that with contiguous rows.
  Owner given_u_, f_, x_;
  std::unique_ptr<Exchange> ghosts_;
};

}  // namespace

std::shared_ptr<MultigridCore> make_multigrid(const Owner& u_handle, const Owner& coefficient,
                                              const PerAxis<double, 3>& spacing, double shift,
                                              SourceLine where) {
  const FieldCore& u = field_of(u_handle);
  const auto* varying = static_cast<const FieldCore*>(coefficient.get());
  std::string options = concat("shift ", shift, ", spacing");
  for (int axis = 3 - u.rank(); axis < 3; ++axis) options += concat(" ", spacing[axis]);
  const Call call = Call("Multigrid", options, where)
                        .with("u", u.signature())
                        .with("coefficient",
                              varying != nullptr ? std::string_view(varying->signature()) : "none");
  std::optional<LevelAxes> axes;
  agree(u.team(), call, [&] {
    check_like(u, u);
    check_halo(u);
    if (varying != nullptr) check_like(u, *varying);
    bool is_valid = shift >= 0 && std::isfinite(shift);
    for (int axis = 0; axis < 3; ++axis) {
      is_valid = is_valid && spacing[axis] > 0 && std::isnormal(spacing[axis] * spacing[axis]);
      if (u.domain().high[axis] >= 1 << 30) fail("Multigrid: an axis has fewer than 2^30 cells");
    }
    if (!is_valid)
      fail("Multigrid: needs a shift from 0 up and spacings above 0, all finite, not ", options);
    axes.emplace(u, spacing, shift);
  });
  return std::make_shared<Solver>(u_handle, varying, *axes, call);
}

}  // namespace sundog::detail::inline solver
