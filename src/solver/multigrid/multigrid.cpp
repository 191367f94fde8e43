#include <sundog/solver/multigrid.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/log.hpp"
#include "grid/boxes.hpp"
#include "grid/ghost_sources.hpp"
#include "solver/multigrid/method.hpp"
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

/// Collective. The field itself, or a new one like it if any PE has wrapped an array that the
/// engines and the loops can't use where it lies.
Owner with_usable_rows(const Owner& handle, const Call& call) {
  const FieldCore& field = field_of(handle);
  const bool needs_a_copy = field.is_wrapped() && (runs_on_gpu(field.kind()) ||
                                                   field.cells().strides[2] != field.cell_bytes());
  if (std::ranges::max(allgather_values(field.team(), call, needs_a_copy ? 1 : 0)) == 0)
    return handle;
  return Owner(new FieldCore(field.label(), field.grid_handle(), field.spec(), nullptr, nowhere));
}

class Solver final : public MultigridCore {
 public:
  Solver(Owner u, const FieldCore* coefficient, const LevelAxes& axes, const Call& call)
      : model_(std::move(u)),
        equation_(field_of(model_), coefficient, axes, call),
        method_(equation_.varies() ? make_conjugate_gradients(field_of(model_), equation_, call)
                                   : make_v_cycles(field_of(model_), equation_, call)) {}

  SolveResult solve(const Owner& u, const Owner& f, const SolveOptions& options,
                    SourceLine where) override {
    const bool in_float = field_of(model_).cell().number == NumberType::float32;
    const double tolerance = options.tolerance.value_or(in_float ? 1e-4 : 1e-10);
    const Call call = Call("Multigrid::solve", concat("tolerance ", tolerance), where)
                          .with("u", field_of(u).signature())
                          .with("f", field_of(f).signature())
                          .with("max_cycles", options.max_cycles)
                          .with("solver", field_of(model_).signature());
    meet(field_of(model_).team(), call);
    if (!(tolerance >= 0) || options.max_cycles < 0) {
      fail("Multigrid: the tolerance and max_cycles must not be negative, but are ", tolerance,
           " and ", options.max_cycles);
    }
    if (u.get() != given_u_.get() || f.get() != given_f_.get()) take(u, f, call);

    const FieldCore& given = field_of(u);
    const FieldCore& x = field_of(x_);
    if (&x != &given) copy(x, given, given.with_ghosts());
    if (f_.get() != f.get()) copy(field_of(f_), field_of(f), field_of(f).owned());
    const SolveResult result = improve(tolerance, options.max_cycles, call);
    if (&x != &given) copy(given, x, given.owned());
    poison_ghosts(given, given.halo());
    log_info("Multigrid: ", result.cycles, " cycles to a residual of ", result.residual);
    return result;
  }

 private:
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
    given_u_ = given_f_ = {};
    x_ = with_usable_rows(u, call);
    f_ = with_usable_rows(f, call);
    const FieldCore& x = field_of(x_);
    const PerSide<int, 3> one_layer = with_halo({}, x.rank(), 1, {}).halo;
    const auto wanted = [&](int pe) { return ghost_boxes(x.owned_by(pe), one_layer, false); };
    ghosts_ = make_exchange(call, {ghosts_in_place(x, x.cells(), wanted)});
    given_u_ = u;
    given_f_ = f;
  }

  SolveResult improve(double tolerance, int max_cycles, const Call& call) const {
    const FieldCore& x = field_of(x_);
    const FieldCore& f = field_of(f_);
    const Operations& operations = operations_for(x.spec());
    const EquationOperations& sums = operations_between(x, equation_);
    const bool singular = equation_.axes.is_singular();
    ghosts_->start_and_finish();
    const auto cells = static_cast<double>(x.domain().size());
    const double mean = singular ? sums.right_side_sum(equation_, x, f, call) / cells : 0;
    const double reference = std::sqrt(sums.right_side_squares(equation_, x, f, mean, call));
    const Problem problem{x_, f_, *ghosts_, mean, reference, call};
    double norm = method_->start(problem);
    if (!std::isfinite(reference) || !std::isfinite(norm)) {
      fail("Multigrid: \"", f.label(), "\", the first guess \"", x.label(),
           "\" or its walls hold NaN, infinity, or numbers whose squares overflow");
    }
    if (reference == 0) {
      operations.clear(x);
      return {0, true, 0};
    }

    const double goal = tolerance * reference;
    int cycles = 0;
    for (double before = std::numeric_limits<double>::infinity();
         norm > goal && cycles < max_cycles && norm < 0.8 * before;) {
      const Progress progress = method_->improve(problem, goal, max_cycles - cycles);
      cycles += progress.cycles;
      const double earlier = std::exchange(norm, progress.norm);
      if (cycles > 1) before = earlier;  // the first may trade a smooth residual for a rough one
    }
    if (singular) {
      operations.combine(x, 1, x, 0, x, -operations.mean(x, call));
      ghosts_->start_and_finish();
      norm = method_->start(problem);
    }
    return {cycles, norm <= goal, norm / reference};
  }

  Owner model_;  ///< the field that the solver was made for
  Equation equation_;
  std::unique_ptr<Method> method_;

  // Of the last call. `x_` and `f_` are its fields, or copies of them.
  Owner given_u_, given_f_, x_, f_;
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
