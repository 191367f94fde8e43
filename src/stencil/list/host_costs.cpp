// On a CPU, costs are in the time that an update takes to load one byte from the cache.

#include <algorithm>

#include <sundog/pe/detail/peers.hpp>
#include <sundog/view/detail/host_threads.hpp>

#include "stencil/host/tiling.hpp"
#include "stencil/list/pass_costs.hpp"
#include "stencil/machine.hpp"
#include "stencil/pass/engine.hpp"

namespace sundog::detail::inline stencil {
namespace {

/// For a core that has the memory to itself.
constexpr double byte_through_memory = 3.5;
constexpr double byte_through_a_ring = 2;
/// The planner sees an update's loads and not its arithmetic. Where it would compute a cell twice,
/// it reckons with this much more.
constexpr double unseen_arithmetic = 3;
/// In 3D, starting and ending a row takes an update or a copy as long as so many of its cells.
constexpr double cells_to_start_a_row = 24;

class HostCosts final : public PassCosts {
 public:
  explicit HostCosts(const StageList& list) : PassCosts(list), threads_(current_threads()) {
    std::int64_t bytes = 0;
    for (const Variable& variable : list.variables())
      bytes += variable.field->owned().size() * variable.field->cell_bytes();
    const Team& team = list.grid().team();
    const int cores = cores_at_work(team, threads_);
    const CacheSizes caches = cache_sizes();
    if (bytes / threads_ * cores > caches.far_level3)
      byte_moved_ *= std::max(1.0, 1.0 * cores / cores_that_fill_memory);
    // Fields that the whole third cache might hold count as cached: fusing them could halve the
    // speed.
    const std::int64_t level3 =
        caches.near_level3 / std::min(cores, CacheSizes::cores_of_a_complex);
    if (bytes / threads_ > std::max(caches.level2 * 3 / 4, level3)) return;
    // Saving an exchange with another node is worth as much as saving traffic.
    if (all_mapped(team, working_kind(list.kind()))) byte_moved_ = 0;
  }

  bool can_run(const PassSchedule& schedule) const override {
    return schedule.is_feasible() && has_room_for_a_tile(schedule);
  }

  /// In 2D, strips and their channels stay small beside the block. In 3D, the rings of a deeper
  /// pass outgrow the cache.
  bool is_too_deep(const PassSchedule& schedule) const override {
    const Box<3> block = list_.grid().owned();
    const std::int64_t margins = schedule.margins().span(2);
    if (schedule.rank() == 1) return margins > std::int64_t{2} * max_pass_depth;
    if (schedule.rank() == 3) return margins > 14;
    return margins >
           std::max<std::int64_t>(18, std::min(block.extent(1), block.extent(2)) / 64 + 2);
  }

  bool affords_spares(const PassSchedule&) const override { return true; }  // it writes none

  double alone(const PassStage& stage) const override {
    const StencilLayout& layout = *stage.layout;
    auto bytes = static_cast<double>(layout.bytes_per_cell());
    // A store to an array that isn't being read first loads its line.
    for (std::size_t o = 0; o < layout.outputs.size(); ++o) {
      const auto input = std::ranges::find(stage.inputs, stage.outputs[o]);
      if (input == stage.inputs.end() || layout.radii[input - stage.inputs.begin()] > 0)
        bytes += layout.outputs[o]->cell_bytes();
    }
    const double work = work_of(stage) * row_factor(list_.grid().owned().extent(2));
    return share_of(stage) * (layout.all_whole()
                                  ? std::max(work, byte_moved_ * bytes)
                                  : work + (byte_through_a_ring + byte_moved_) * bytes);
  }

  double fused(const PassSchedule& schedule) const override {
    const HostTiling tiling = choose_tiling(schedule, threads_);
    if (!tiling.fits_cache) return last_resort;
    const Index<3> block = schedule.block().extents();
    const auto overlap = [&](const Margins& margins) {
      double factor = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const bool between_walls =
            !list_.grid().periodic(axis) &&
            std::min(tiling.tile[axis], block[axis]) >= list_.grid().domain().extent(axis);
        if (between_walls) continue;
        factor *= 1 + static_cast<double>(margins.span(axis)) /
                          static_cast<double>(std::min(tiling.tile[axis], block[axis]));
      }
      return factor;
    };
    const PassSchedule::Extent& extent = schedule.extent(schedule.depth());
    double cost = 0;
    for (std::size_t t = 0; t < extent.tasks.size(); ++t) {
      const std::optional<Margins>& margins = extent.tasks[t];
      const PassStage& stage = schedule.program().stages[schedule.tasks()[t].stage];
      if (!margins) continue;
      cost += share_of(stage) * work_of(stage) * (1 + unseen_arithmetic * (overlap(*margins) - 1));
    }
    const double rows = row_factor(std::min(tiling.tile[2], block[2]));
    cost *= rows;
    auto bytes = static_cast<double>(schedule.stored_bytes());
    for (const int load : schedule.loads()) {
      const PassSchedule::Ring& ring = schedule.rings()[schedule.values()[load].ring];
      bytes += ring.cell_bytes * overlap(extent.values[load].value_or(Margins{}));
    }
    cost += (byte_through_a_ring * rows + byte_moved_ * tiling.cut_row_cost) * bytes;
    return cost / schedule.depth();
  }

  double copy(const FieldCore& field) const override {
    return 3 * std::max(byte_moved_, 1.0) * field.cell_bytes();
  }

 private:
  /// Many of the bytes come from lines that a neighbouring cell has just brought near.
  static double work_of(const PassStage& stage) { return 0.65 * bytes_touched(stage); }

  double row_factor(std::int64_t columns) const {
    return list_.grid().rank() == 3 ? 1 + cells_to_start_a_row / static_cast<double>(columns) : 1;
  }

  int threads_;
  double byte_moved_ = byte_through_memory;
};

}  // namespace

std::unique_ptr<PassCosts> host_costs(const StageList& list) {
  return std::make_unique<HostCosts>(list);
}

}  // namespace sundog::detail::inline stencil
