// Cuts a call of iterate into the stretches between its checks and callbacks.

#include <algorithm>
#include <cmath>
#include <optional>

#include "stencil/call_check.hpp"
#include "stencil/iterate_plan.hpp"
#include "stencil/list/list_plan.hpp"
#include "stencil/list/stage.hpp"
#include "stencil/poller.hpp"

namespace sundog::detail::inline stencil {
namespace {

constexpr std::int64_t usual_check_every = 100;

Call describe(const FieldCore& first, std::int64_t steps, const IterateOptions& options,
              SourceLine where) {
  Call points("points");
  for (const Index<3>& point : options.probes.request().points) {
    points.with("", point[0]).with("", point[1]).with("", point[2]);
  }
  Call call("iterate", options.tolerance == 0 ? "" : concat("tolerance ", options.tolerance),
            where);
  call.with("field", first.signature())
      .with("steps", steps)
      .with("first_step", options.first_step)
      .with("steps_per_pass", options.steps_per_pass)
      .with("check_every", options.check_every)
      .with("callback_every", options.callback_every);
  if (options.interrupt) call.with("interrupt", "given");
  if (options.probes.request().field.get() != nullptr) {
    call.with("probes #", static_cast<std::int64_t>(points.hash() % 1000000));
  }
  return call;
}

void check_options(std::span<const FieldCore* const> states, std::int64_t steps,
                   const IterateOptions& options) {
  const auto not_negative = [](const char* name, auto value) {
    if (!(value >= 0)) fail("iterate: ", name, " must not be negative, but is ", value);
  };
  not_negative("steps", steps);
  not_negative("steps_per_pass", options.steps_per_pass);
  not_negative("check_every", options.check_every);
  not_negative("tolerance", options.tolerance);
  not_negative("callback_every", options.callback_every);
  if ((options.callback_every > 0) != static_cast<bool>(options.callback)) {
    fail("iterate: give both callback and callback_every, or neither");
  }
  if (options.check_every == 0 && options.tolerance == 0) return;
  for (const FieldCore* field : states) {
    if (field == nullptr || !field->cell().opaque()) continue;
    fail("iterate: a norm needs cells that are numbers or std::arrays of them, but those of \"",
         field->label(), "\" are ", field->type_name());
  }
}

/// The steps from `done` to the next multiple of `every`, or `most` if that is sooner.
std::int64_t until_multiple(std::int64_t done, std::int64_t every, std::int64_t most) {
  return every == 0 ? most : std::min(most, every - done % every);
}

/// Where the next stretch ends: at `pause`, or at an earlier check that needs its exact norm. That
/// is one that is reported at `pause`, or any if they can't be screened.
std::int64_t end_of_stretch(const StopRule& rule, std::int64_t done, std::int64_t pause,
                            bool is_last, bool screens) {
  if (rule.check_every == 0) return pause;
  if (rule.tolerance > 0 && !screens)
    return done + until_multiple(done, rule.check_every, pause - done);
  const std::int64_t reported = is_last ? pause : pause - pause % rule.check_every;
  return reported > done ? reported : pause;
}

/// Collective. `run` has its call and its update so far.
IterateResult take_steps(Stepper& plan, const FieldCore& first, IterateRun run, std::int64_t steps,
                         const IterateOptions& options) {
  const Call& call = run.call;
  std::optional<ProbeLog> probes;
  if (const ProbeRequest& request = options.probes.request(); request.field.get() != nullptr) {
    agree(first.team(), call, [&] { run.probes = &probes.emplace(plan.states(), request, steps); });
  }
  const StopRule rule{
      options.check_every == 0 && options.tolerance > 0 ? usual_check_every : options.check_every,
      options.tolerance};
  run.first_step = options.first_step;
  run.rule = rule;
  run.pauses_at_each_step = steps == 1 || options.callback_every == 1;

  Poller poller(first, plan, options);
  IterateResult result;
  bool stops = steps == 0;
  for (bool fresh = true; !stops;) {
    // A callback may have changed the fields, or used this plan for a run of its own.
    if (fresh) plan.begin(run, options.steps_per_pass);
    const std::int64_t done = result.steps;
    const std::int64_t pause = done + until_multiple(done, options.callback_every, steps - done);
    // Close to the tolerance, screening would only take each pass twice.
    const bool screens = plan.screens_checks() &&
                         (std::isnan(result.norm) || !rule.is_in_doubt(result.norm * result.norm));
    const std::int64_t end =
        std::min(end_of_stretch(rule, done, pause, pause == steps, screens), poller.next(steps));
    const bool checks = rule.check_every > 0 && (end == steps || end % rule.check_every == 0);
    const StepsTaken taken = plan.advance(run, {done, end, checks, end == pause});
    result.steps = taken.done;
    if (taken.stopped) {
      plan.finish();
      break;
    }
    stops = result.steps == steps;
    if (checks || result.steps < end) {
      result.norm = plan.norm(call);
      result.converged = rule.tolerance > 0 && result.norm <= rule.tolerance;
      stops = stops || result.converged || (rule.tolerance > 0 && !std::isfinite(result.norm));
    }
    stops = stops || poller.stops(result.steps, steps, call);
    fresh = options.callback && result.steps % options.callback_every == 0;
    if (stops || fresh) plan.finish();
    if (fresh) options.callback(result);
  }
  if (probes) probes->publish(call, result.steps);
  return result;
}

}  // namespace

IterateResult run_iterate(const StencilCall& stencil, std::int64_t steps,
                          const IterateOptions& options) {
  check_iterate_call(stencil);
  const FieldCore& first = *stencil.outputs.front();
  const Call call = describe(first, steps, options, stencil.where);
  meet(first.team(), call);
  check_options(stencil.outputs, steps, options);
  auto& plan = plan_for<IteratePlan>(first, stencil);
  call_log_of(first.team()).add({"iterate", plan.lasting(stencil.where)}, plan.name());

  if (steps > 0) plan.rate_log().start();
  const IterateResult result =
      take_steps(plan, first, {call, {&stencil.kernels, 1}}, steps, options);
  if (steps > 0 && plan.rate_log().is_timing()) {
    plan.rate_log().finish("iterate", plan.describe(stencil.kernels), result.steps);
  }
  return result;
}

IterateResult run_stages(StageSpan stages, std::int64_t steps, const IterateOptions& options,
                         SourceLine where) {
  const FieldCore& first = first_field_of(stages);
  compare_lists(first.team(), stages, where);
  const Call call = describe(first, steps, options, where);
  meet(first.team(), call);
  auto& plan = plan_for<ListPlan>(first, ListCall{stages, call});
  check_options(plan.states(), steps, options);
  check_records(stages, steps);

  std::vector<Kernels> kernels;
  kernels.reserve(stages.size());
  for (const auto& stage : stages) kernels.push_back(kernels_of(*stage));
  return take_steps(plan, first, {call, kernels, stages}, steps, options);
}

}  // namespace sundog::detail::inline stencil
