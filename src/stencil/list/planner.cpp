// Weighs the traffic that fusing saves against the margins that it computes twice.

#include "stencil/list/planner.hpp"

#include <algorithm>
#include <utility>

#include "stencil/list/pass_costs.hpp"
#include "stencil/pass/engine.hpp"

namespace sundog::detail::inline stencil {
namespace {

/// A pass that saves next to nothing isn't worth its deep halos.
constexpr double least_gain = 1.05;

bool is_update(const ListItem& item) { return item.kind == ListItem::Kind::update; }

bool reads_ghosts(const ListItem& item) {
  const StencilLayout* layout = item.stage.layout;
  return layout != nullptr && (std::ranges::max(layout->radii) > 0 ||
                               std::ranges::any_of(layout->inputs, [&](auto* field) {
                                 return layout->overruns(*field);
                               }));
}

/// The cost of one step that is cut so, with that of moving home the fields which it leaves in
/// their spare arrays.
double cost_of_a_lone_step(const StageList& list, const PassCosts& model,
                           const std::vector<int>& pass_ends) {
  double cost = 0;
  std::vector<int> flips(list.variables().size());
  for (int first = 0; first < std::ssize(pass_ends);
       first = std::max(first + 1, pass_ends[first])) {
    if (pass_ends[first] > 0) {
      const PassSchedule schedule(list.program(first, pass_ends[first]), 1);
      cost += least_gain * model.fused(schedule);
      for (int v = 0; v < std::ssize(flips); ++v)
        flips[v] += schedule.stores_where_neighbours_load(v) ? 1 : 0;
    } else if (const ListItem& item = list.items()[first]; is_update(item)) {
      cost += model.alone(item.stage);
      for (const int output : item.stage.outputs) flips[output] += reads_around(item.stage, output);
    }
  }
  for (int v = 0; v < std::ssize(flips); ++v) {
    const Variable& variable = list.variables()[v];
    if (flips[v] % 2 == 1 && !variable.is_temporary()) cost += model.copy(*variable.field);
  }
  return cost;
}

/// For passes of the whole list: by slabs, if spare arrays would take too much memory.
PassSchedule schedule_of_steps(const StageList& list, const PassCosts& model, int depth) {
  const int count = static_cast<int>(list.items().size());
  PassSchedule whole = schedule_of(list, 0, count, {.depth = depth});
  if (model.affords_spares(whole)) return whole;
  return schedule_of(list, 0, count, {.depth = depth, .by_slabs = true});
}

void force_depth(Fusion& fusion, const StageList& list, const PassCosts& model, int wanted) {
  for (int depth = std::min(wanted, max_pass_depth); depth > 1; --depth) {
    const PassSchedule schedule = schedule_of_steps(list, model, depth);
    if (!model.can_run(schedule)) continue;
    fusion.depth = depth;
    fusion.by_slabs = schedule.program().goes_by_slabs;
    return;
  }
}

/// Leaves passes of one step, whose cost is `least`, unless deeper ones are cheaper.
void choose_depth(Fusion& fusion, const StageList& list, const PassCosts& model, double least) {
  for (const int depth : {2, 3, 4, 6, 8, 12, 16, 24, 32}) {
    const PassSchedule schedule = schedule_of_steps(list, model, depth);
    if (!model.can_run(schedule) || model.is_too_deep(schedule)) break;
    const double cost = least_gain * model.fused(schedule);
    if (cost >= 0.98 * least || cost >= PassCosts::last_resort) continue;
    least = cost;
    fusion.by_slabs = schedule.program().goes_by_slabs;
    fusion.depth = schedule.depth() * (fusion.by_slabs ? 2 : 1);
  }
}

}  // namespace

PassSchedule schedule_of(const StageList& list, int first, int last, const Fusion& fusion) {
  PassProgram program = list.program(first, last);
  program.goes_by_slabs = fusion.by_slabs;
  return {std::move(program), fusion.by_slabs ? (fusion.depth + 1) / 2 : fusion.depth};
}

bool reads_ghosts_only_in_passes(const StageList& list) {
  const auto lacks_ghosts = [](const Variable& v) { return v.field->spec().lacks_ghosts; };
  if (runs_on_gpu(list.kind()) || std::ranges::none_of(list.variables(), lacks_ghosts))
    return false;
  const std::unique_ptr<PassCosts> model = host_costs(list);
  for (int i = 0; i < std::ssize(list.items()); ++i) {
    const ListItem& item = list.items()[i];
    if (reads_ghosts(item) &&
        !(item.obstacle.empty() && model->can_run({list.program(i, i + 1), 1})))
      return false;
  }
  return true;
}

Fusion choose_fusion(const StageList& list, FusionRequest request) {
  const std::vector<ListItem>& items = list.items();
  const int count = static_cast<int>(items.size());
  Fusion fusion{std::vector<int>(count)};
  if (list.grid().owned().empty()) return fusion;
  const std::unique_ptr<PassCosts> model =
      runs_on_gpu(list.kind()) ? gpu_costs(list) : host_costs(list);
  const bool only_passes = reads_ghosts_only_in_passes(list);
  const bool is_forced = request.depth > 0;

  // The cheapest way through the items from each one on, found from the end.
  std::vector<double> costs(count + 1);
  bool is_one_pass = false;
  for (int first = count - 1; first >= 0; --first) {
    const double alone = is_update(items[first]) ? model->alone(items[first].stage) : 0;
    costs[first] = costs[first + 1] + (is_forced ? 1 : alone);
    const bool needs_a_pass = only_passes && reads_ghosts(items[first]);
    if (needs_a_pass) costs[first] = PassCosts::impossible;
    int updates = 0;
    for (int last = first + 1; last <= count && items[last - 1].obstacle.empty(); ++last) {
      updates += is_update(items[last - 1]) ? 1 : 0;
      is_one_pass = first == 0 && last == count && updates > 0;
      if (updates < (needs_a_pass ? 1 : 2)) continue;
      const PassSchedule schedule(list.program(first, last), 1);
      if (!model->can_run(schedule)) continue;
      const double cost = costs[last] + (is_forced ? 1 : least_gain * model->fused(schedule));
      if (cost >= costs[first]) continue;
      costs[first] = cost;
      fusion.pass_ends[first] = last;
    }
  }
  if (request.one_step && !is_forced) {
    if (!runs_on_gpu(list.kind())) return fusion;
    Fusion apart{std::vector<int>(count)};
    const bool pays = cost_of_a_lone_step(list, *model, fusion.pass_ends) <
                      cost_of_a_lone_step(list, *model, apart.pass_ends);
    return pays ? std::move(fusion) : std::move(apart);
  }
  if (!is_one_pass) return fusion;

  is_forced ? force_depth(fusion, list, *model, request.depth)
            : choose_depth(fusion, list, *model, costs[0]);
  if (fusion.depth > 1) fusion.pass_ends.front() = count;
  return fusion;
}

}  // namespace sundog::detail::inline stencil
