// On a GPU, costs are in picoseconds. The constants were fitted on an H100 and an H200.

#include <algorithm>
#include <cmath>
#include <set>

#include <sundog/exec/spaces.hpp>

#include "grid/boxes.hpp"
#include "stencil/gpu/slabs.hpp"
#include "stencil/list/pass_costs.hpp"
#include "view/gpu.hpp"

namespace sundog::detail::inline stencil {
namespace {

constexpr double microsecond = 1e6;
constexpr double launch_time = 2.5 * microsecond;

// Of the memory's peak, what a stage reaches alone, and what a fused pass does.
constexpr double alone_efficiency = 0.85;
constexpr double fused_efficiency = 0.75;

/// On one multiprocessor.
constexpr double byte_in_shared_memory = 3.3;
/// Finding a task's cells takes a thread as long as so many lines of them.
constexpr double lines_to_start = 1.7;
/// In 3D, where a table holds their planes, it keeps the multiprocessor busy for less.
constexpr double lines_to_start_by_table = 1.1;

// The least that a block takes, however idle the GPU is: for one line of a task, for the loads of
// a round, and for filling walls before a task.
constexpr double line_latency = 0.12 * microsecond;
constexpr double round_latency = 1.5 * microsecond;
constexpr double wall_latency = 1.5 * microsecond;

/// Whether tiles at a wall must fill ghosts before the task, or find them as they were loaded.
bool fills_walls(const PassSchedule& schedule, const PassSchedule::Task& task) {
  const PassStage& stage = schedule.program().stages[task.stage];
  for (int i = 0; i < std::ssize(stage.inputs); ++i) {
    const FieldCore& field = *stage.layout->inputs[i];
    for (int wall = 0; wall < 6 && !task.reads[i].has_walls; ++wall) {
      if (stage.layout->reads_beyond_wall(i, wall / 2, wall % 2) &&
          (field.spec().temporary || field.wall(wall / 2, wall % 2) != BoundaryKind::value))
        return true;
    }
  }
  return false;
}

class GpuCosts final : public PassCosts {
 public:
  explicit GpuCosts(const StageList& list)
      : PassCosts(list),
        gpu_(gpu_sizes()),
        cells_(list.grid().owned().size()),
        byte_through_memory_(1e12 / gpu::memory_bandwidth(Cuda{}.device())) {}

  bool can_run(const PassSchedule& schedule) const override {
    return schedule.is_feasible() && choose_fused_tiling(schedule, gpu_);
  }

  bool is_too_deep(const PassSchedule& schedule) const override {
    return schedule.margins().span(2) > (schedule.rank() == 3 ? 10 : 34);
  }

  bool affords_spares(const PassSchedule& schedule) const override {
    std::int64_t bytes = 0;
    for (int v = 0; v < std::ssize(list_.variables()); ++v)
      bytes += cells_ * added_bytes(schedule, v);
    return bytes <= 0 || bytes <= room_for_fusing(schedule);
  }

  double alone(const PassStage& stage) const override {
    double bytes = 0;
    for (const int input : std::set(stage.inputs.begin(), stage.inputs.end()))
      bytes += list_.variables()[input].field->cell_bytes();
    for (const FieldCore* field : stage.layout->outputs) bytes += field->cell_bytes();
    return share_of(stage) * bytes * byte_through_memory_ / alone_efficiency + launches(2);
  }

  double fused(const PassSchedule& schedule) const override {
    const std::optional<FusedTiling> tiling = choose_fused_tiling(schedule, gpu_);
    if (!tiling) return impossible;
    if (schedule.program().goes_by_slabs) return by_slabs(schedule, *tiling);
    if (!affords_spares(schedule)) return last_resort;
    const std::int64_t tiles = tile_count(schedule.block().extents(), tiling->tile);
    const std::int64_t planes = planes_marched(schedule, tiling->tile);
    const double time =
        std::max(when_busy(schedule, *tiling, tiles * planes),
                 one_march(schedule, *tiling, planes) / static_cast<double>(cells_));
    return (time + launches(2)) / schedule.depth();
  }

  double copy(const FieldCore& field) const override {
    return 2 * byte_through_memory_ / alone_efficiency * field.cell_bytes() + launches(1);
  }

 private:
  double launches(std::int64_t count) const {
    return static_cast<double>(count) * launch_time / static_cast<double>(cells_);
  }

  /// A wave takes as long when it isn't full.
  double by_slabs(const PassSchedule& leg, const FusedTiling& tiling) const {
    const Slabs slabs = cut_into_slabs(leg, tiling, gpu_);
    if (!slabs.fits) return last_resort;
    const std::int64_t planes = planes_marched(leg, slabs.tile);
    const std::int64_t places = slabs.waves * gpu_.multiprocessors * tiling.blocks_at_once;
    return (when_busy(leg, tiling, places * planes) + launches(slabs.count + 1)) / leg.depth();
  }

  /// For each cell, if the tiles keep the whole GPU busy. Together they march through so many
  /// planes.
  double when_busy(const PassSchedule& schedule, const FusedTiling& tiling,
                   std::int64_t planes) const {
    // Threads that fall on a margin, or beyond the block, take as long as the others.
    const std::int64_t held = tiling.plane_cells() * planes;
    const double overlap = static_cast<double>(held) / static_cast<double>(cells_);

    const auto loaded = static_cast<double>(schedule.loaded_bytes());
    const auto stored = static_cast<double>(schedule.stored_bytes());
    // A neighbour often has the margins in the cache.
    const double memory =
        (loaded * (1 + overlap) / 2 + stored) * byte_through_memory_ / fused_efficiency;
    double touched = loaded + stored;
    for (const PassSchedule::Task& task : schedule.tasks()) {
      const PassStage& stage = schedule.program().stages[task.stage];
      touched += share_of(stage) * bytes_touched(stage);
    }
    const double start = schedule.rank() == 3 ? lines_to_start_by_table : lines_to_start;
    // The planner doesn't see an update's arithmetic, so it is the more wary of repeating it.
    const double rings = touched * byte_in_shared_memory / gpu_.multiprocessors *
                         std::pow(overlap, 1.5) * (1 + start / tiling.lines_per_thread());
    return std::hypot(memory, rings);
  }

  /// A small block takes as long as its slowest tile.
  static double one_march(const PassSchedule& schedule, const FusedTiling& tiling,
                          std::int64_t planes) {
    const auto rounds = static_cast<double>(divide_up(planes, tiling.band));
    const auto lines = static_cast<double>(divide_up(planes * tiling.rows, tiling.thread_rows));
    double time = rounds * round_latency;
    for (const PassSchedule::Task& task : schedule.tasks()) {
      time += (lines + lines_to_start * rounds) * line_latency;
      if (fills_walls(schedule, task)) time += rounds * wall_latency;
    }
    return time;
  }

  /// The bytes for each cell that a variable takes with this pass, beyond what `apply` needs.
  int added_bytes(const PassSchedule& schedule, int v) const {
    const Variable& variable = list_.variables()[v];
    const auto names = [v](const PassStage& stage) {
      return has(stage.inputs, v) || has(stage.outputs, v);
    };
    const auto needs_a_second_field = [v](const PassStage& stage) {
      return stage.layout != nullptr && has(stage.outputs, v) && reads_around(stage, v);
    };
    if (schedule.stores_where_neighbours_load(v)) {
      const bool has_one =
          std::ranges::any_of(list_.items(), needs_a_second_field, &ListItem::stage);
      return has_one ? 0 : variable.field->cell_bytes();
    }
    const auto uses = std::ranges::count_if(schedule.program().stages, names);
    const bool stays_in_rings =
        variable.is_temporary() &&
        uses == std::ranges::count_if(list_.items(), names, &ListItem::stage);
    return stays_in_rings ? -variable.field->cell_bytes() : 0;
  }

  GpuSizes gpu_;
  std::int64_t cells_;
  double byte_through_memory_;
};

}  // namespace

std::unique_ptr<PassCosts> gpu_costs(const StageList& list) {
  return std::make_unique<GpuCosts>(list);
}

}  // namespace sundog::detail::inline stencil
