#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <optional>

#include <sundog/io.hpp>
#include <sundog/pe.hpp>

#include "cli/solve/arguments.hpp"
#include "cli/solve/console.hpp"
#include "cli/solve/plan.hpp"
#include "cli/solve/solver.hpp"

namespace sundog::cli {
namespace {

using detail::agree;
using detail::Call;

bool due(std::int64_t step, std::int64_t every) { return every > 0 && step % every == 0; }

/// The first multiple of `every` past `step`.
std::int64_t next_due(std::int64_t step, std::int64_t every) {
  return every > 0 ? (step / every + 1) * every : most_steps;
}

std::unique_ptr<Solver> solver_for(const Team& team, const Plan& plan, [[maybe_unused]] bool gpu) {
#if SUNDOG_HAS_CUDA
  if (gpu) return make_solver<CudaSpace>(team, plan.problem, plan.pe_grid);
#endif
  return make_solver<HostSpace>(team, plan.problem, plan.pe_grid);
}

/// One PE's part in a run. All PEs make the same decisions; the first one prints.
class Run {
 public:
  Run(const Team& team, const SolveArguments& arguments, const Plan& plan, bool gpu)
      : team_(team),
        arguments_(arguments),
        plan_(plan),
        solver_(solver_for(team, plan, gpu)),
        at_(plan.start),
        outcome_{.pes = team.size(), .gpu = gpu, .cells = solver_->state().core().domain().size()} {
  }

  void execute() {
    set_start();
    if (team_.rank() == 0) console_.emplace(plan_, arguments_.json);
    const std::int64_t progress_every = progress_interval();
    if (due(at_.step, plan_.frame_every)) write_frame();
    while (!finished()) {
      if (console_) console_->progress(at_.step);
      advance_to(std::min(next_stop(), next_due(at_.step, progress_every)));
      if (due(at_.step, plan_.frame_every)) write_frame();
      if (due(at_.step, plan_.checkpoint_every) && !finished()) write_checkpoint();
    }
    finish();
  }

 private:
  void set_start() {
    const std::optional<std::string>& file = plan_.resume ? plan_.resume : arguments_.input;
    if (file) {
      load(*file, plan_.resume ? solver_->state() : solver_->solution());
    } else {
      solver_->start();
    }
    const Peak peak = solver_->peak();
    const Equation equation = plan_.problem.equation;
    agree(team_, Call("solve"), [&] {
      if (std::isinf(peak.magnitude)) {
        detail::refuse(*file, ": holds NaN or infinity, first at ", peak.where);
      }
      if (equation == Equation::life && peak.magnitude > 1) {
        detail::refuse(*file, ": life's cells are 0 or 1, and ", peak.where, " is ",
                       peak.magnitude);
      }
    });
    if (plan_.range) at_.frame_range = plan_.range;
    if (at_.frame_range) return;
    // A wave splits as it spreads, and swings both ways. The rest keep within their first frame's.
    if (equation == Equation::wave) at_.frame_range = {-peak.magnitude / 2, peak.magnitude / 2};
    if (equation == Equation::life) at_.frame_range = {0, 1};
  }

  /// Steps between looks at the clock: some tenths of a second of work, in whole passes of any
  /// likely depth. Nothing interrupts a run that no one watches.
  std::int64_t progress_interval() const {
    const int watched = console_ && console_->shows_progress();
    if (detail::allgather_values(team_, Call("solve"), watched).front() == 0) return 0;
    constexpr std::int64_t unit = 240;
    const std::int64_t updates = outcome_.gpu ? 200'000'000'000 : 2'000'000'000;
    return unit * std::clamp<std::int64_t>(updates / outcome_.cells / unit, 1, 256);
  }

  std::int64_t check_every() const { return plan_.goal.tolerance ? plan_.goal.check_every : 0; }

  bool checks_at(std::int64_t step) const {
    return plan_.goal.tolerance && (due(step, check_every()) || step == plan_.goal.steps);
  }

  bool converged() const {
    return checks_at(at_.step) && at_.norm && *at_.norm <= *plan_.goal.tolerance;
  }

  bool finished() const { return at_.step == plan_.goal.steps || converged(); }

  /// The next step after which there is something to do. The report for step k needs sweep k + 1.
  std::int64_t next_stop() const {
    const std::int64_t step = at_.step;
    const std::int64_t report =
        due(step, plan_.report_every) ? step : next_due(step, plan_.report_every);
    return std::min({plan_.goal.steps, report + 1, next_due(step, check_every()),
                     next_due(step, plan_.frame_every), next_due(step, plan_.checkpoint_every)});
  }

  void advance_to(std::int64_t stop) {
    const bool reports = due(stop - 1, plan_.report_every);
    const auto began = std::chrono::steady_clock::now();
    at_.norm = solver_->advance({.first_step = at_.step,
                                 .steps = stop - at_.step,
                                 .measure = reports || checks_at(stop),
                                 .steps_per_pass = arguments_.steps_per_pass});
    detail::meet(team_, Call("solve"));
    outcome_.seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    at_.step = stop;
    check_finite(at_.norm.value_or(0));
    if (reports && console_) console_->report({stop - 1, *at_.norm});
  }

  /// `total` is the same on all PEs, and comes from all cells.
  void check_finite(double total) const {
    if (std::isfinite(total)) return;
    agree(team_, Call("solve"), [&] {
      detail::fail("solve: the numbers overflowed ", plan_.problem.precision, " by step ", at_.step,
                   "; scale the input down");
    });
  }

  void write_frame() {
    at_.frame_range =
        save_png(frame_path(arguments_, at_.step), solver_->solution(), {.range = at_.frame_range});
  }

  void write_checkpoint() const {
    check_finite(solver_->peak().magnitude);  // else keep the last good checkpoint
    save_npy(*arguments_.checkpoint, solver_->state(),
             checkpoint_note({plan_.problem, plan_.goal, at_}));
  }

  void finish() {
    outcome_.sum = solver_->sum();
    check_finite(outcome_.sum);
    outcome_.end = at_;
    outcome_.converged = converged();
    if (arguments_.checkpoint) write_checkpoint();
    if (arguments_.output) save(*arguments_.output, solver_->solution());
    if (arguments_.image) save_png(*arguments_.image, solver_->solution(), {.range = plan_.range});
    if (console_) console_->summary(outcome_);
  }

  const Team& team_;
  const SolveArguments& arguments_;
  const Plan& plan_;
  std::unique_ptr<Solver> solver_;
  Position at_;
  Outcome outcome_;
  std::optional<Console> console_;
};

void solve(const Team& team, const SolveArguments& arguments) {
  Plan plan;
  bool gpu = false;
  agree(team, Call("solve"), [&] {
    plan = make_plan(arguments, team.size());
    gpu = uses_gpu(arguments.device);
    if (team.rank() == 0) prepare_outputs(arguments);
  });
  // Under a launcher, some nodes may have a GPU and others none.
  gpu = std::ranges::min(detail::allgather_values<int>(team, Call("solve"), gpu)) == 1;
  Run(team, arguments, plan, gpu).execute();
}

}  // namespace

void run_solve(const SolveArguments& arguments) {
  run({.pes = requested_pes(arguments)}, [&](Pe& pe) { solve(pe.world(), arguments); });
}

}  // namespace sundog::cli
