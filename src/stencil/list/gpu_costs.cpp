// On a GPU, costs are in the time that one byte takes through its memory.

#include <algorithm>
#include <set>

#include <sundog/exec/spaces.hpp>

#include "stencil/gpu/fused_tiling.hpp"
#include "stencil/list/pass_costs.hpp"
#include "view/gpu.hpp"

namespace sundog::detail::inline stencil {
namespace {

constexpr double byte_through_a_ring = 0.2;
/// A launch takes as long as this many bytes.
constexpr double launch_bytes = 8e6;
/// A block with fewer cells than this for each multiprocessor leaves marches too short or too few.
constexpr std::int64_t fewest_cells = 8192;

class GpuCosts final : public PassCosts {
 public:
  explicit GpuCosts(const StageList& list)
      : PassCosts(list),
        gpu_(gpu_sizes()),
        cells_(list.grid().owned().size()),
        free_bytes_(gpu::free_bytes(Cuda{}.device())) {}

  bool can_run(const PassSchedule& schedule) const override {
    return schedule.is_feasible() && choose_fused_tiling(schedule, gpu_);
  }

  bool is_too_deep(const PassSchedule& schedule) const override {
    return schedule.margins().span(2) > (schedule.rank() == 3 ? 10 : 34);
  }

  double alone(const PassStage& stage) const override {
    double bytes = 0;
    for (const int input : std::set(stage.inputs.begin(), stage.inputs.end()))
      bytes += list_.variables()[input].field->cell_bytes();
    for (const FieldCore* field : stage.layout->outputs) bytes += field->cell_bytes();
    return 1.1 * share_of(stage) * bytes + launches(2);
  }

  double fused(const PassSchedule& schedule) const override {
    const std::optional<FusedTiling> tiling = choose_fused_tiling(schedule, gpu_);
    if (!tiling) return impossible;
    if (cells_ < fewest_cells * gpu_.multiprocessors || !has_room_for_spares(schedule))
      return last_resort;
    // Threads that fall on a margin, or beyond the block, take as long as the others.
    const Index<3> block = schedule.block().extents();
    const auto held = [&](int axis, std::int64_t cells) {
      return static_cast<double>(divide_up(block[axis], tiling->tile[axis]) * cells) /
             static_cast<double>(block[axis]);
    };
    const double overlap =
        held(2, tiling->row_cells) * (schedule.rank() == 3 ? held(1, tiling->rows) : 1);

    const auto loaded = static_cast<double>(schedule.loaded_bytes());
    const auto stored = static_cast<double>(schedule.stored_bytes());
    // A neighbour often has the margins in the cache.
    const double memory = loaded * (1 + overlap) / 2 + stored;
    double rings = loaded + stored;
    for (const PassSchedule::Task& task : schedule.tasks()) {
      const PassStage& stage = schedule.program().stages[task.stage];
      rings += share_of(stage) * bytes_touched(stage);
    }
    rings *= byte_through_a_ring * overlap;
    return (std::max(memory, rings) + 0.3 * std::min(memory, rings) + launches(2)) /
           schedule.depth();
  }

  double copy(const FieldCore& field) const override {
    return 2.0 * field.cell_bytes() + launches(1);
  }

 private:
  double launches(int count) const { return count * launch_bytes / static_cast<double>(cells_); }

  /// A list that fits the GPU as single stages must not fail for being fused.
  bool has_room_for_spares(const PassSchedule& schedule) const {
    std::int64_t bytes = 0;
    for (int v = 0; v < std::ssize(list_.variables()); ++v) {
      if (schedule.stores_where_neighbours_load(v))
        bytes += cells_ * list_.variables()[v].field->cell_bytes();
    }
    return 2 * bytes <= free_bytes_;
  }

  GpuSizes gpu_;
  std::int64_t cells_;
  std::int64_t free_bytes_;
};

}  // namespace

std::unique_ptr<PassCosts> gpu_costs(const StageList& list) {
  return std::make_unique<GpuCosts>(list);
}

}  // namespace sundog::detail::inline stencil
