#include "stencil/gpu/fused_tiling.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace sundog::detail::inline stencil {
namespace {

int KNOB(const char* name, int usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : usual;
}

bool fits_a_kernel(const PassSchedule& schedule) {
  const void* kernel = schedule.program().stages[schedule.tasks().front().stage].fused.kernel;
  int functor_bytes = 0;
  for (const PassStage& stage : schedule.program().stages) {
    if (stage.layout != nullptr && stage.fused.kernel != kernel) return false;
    functor_bytes += functor_room(stage);
  }
  std::size_t operands = 0;
  for (const PassSchedule::Task& task : schedule.tasks())
    operands += task.reads.size() + task.writes.size();
  return kernel != nullptr && functor_bytes <= FusedLaunch::most_functor_bytes &&
         operands <= FusedLaunch::most_operands && schedule.program().stages.size() <= UINT8_MAX;
}

class Tilings {
 public:
  Tilings(const PassSchedule& schedule, const GpuSizes& gpu)
      : schedule_(schedule), gpu_(gpu), block_(schedule.block().extents()) {
    for (const std::optional<Margins>& margins : schedule.extent(schedule.depth()).values)
      margins_.cover(margins.value_or(Margins{}));
    // Tiles start at aligned columns, and no Window looks before plane 0.
    margins_.low[2] = round_up(margins_.low[2], aligned_cells);
    margins_.high[2] = round_up(margins_.high[2], aligned_cells);
    const int march = march_axis(schedule.rank());
    margins_.low[march] = schedule.margins().low[march];
    for (const PassSchedule::Ring& ring : schedule.rings())
      largest_cell_ = std::max(largest_cell_, ring.cell_bytes);
  }

  /// One block to a multiprocessor, with as many rows as it can hold. Nothing else hides its loads,
  /// so they run ahead.
  std::optional<FusedTiling> of_a_cube() const {
    std::optional<FusedTiling> best;
    for (const int columns : {128, 64, 32}) {
      if (KNOB("K_W", columns) != columns) continue;
      FusedTiling tiling{.row_cells = columns,
                         .loads_ahead = KNOB("K_AHEAD", 1) != 0,
                         .blocks_at_once = KNOB("K_BLOCKS", 1)};
      tiling.lanes = std::min(KNOB("K_THREADS", 512), columns / step_vector_cells(largest_cell_));
      tiling.thread_rows = KNOB("K_THREADS", fused_threads(3)) / tiling.lanes;
      const auto spare_rows = static_cast<int>(margins_.span(1));
      tiling.rows =
          static_cast<int>(std::min<std::int64_t>(block_[1] + spare_rows, KNOB("K_ROWS", 128)));
      while (tiling.rows > spare_rows && !lay_out(tiling)) --tiling.rows;
      // A few more rows than the threads have would take a whole turn.
      if (const int more = tiling.rows % tiling.thread_rows;
          4 * more <= tiling.thread_rows && tiling.rows - more > 2 * spare_rows) {
        tiling.rows -= more;
      }
      if (lay_out(tiling) && (!best || cells_held(tiling) < cells_held(*best))) best = tiling;
    }
    return best;
  }

  /// A few blocks to a multiprocessor, with as wide a band as they can hold.
  std::optional<FusedTiling> of_a_square() const {
    const int usual = 256 / (largest_cell_ > 8 ? 2 : 1);
    const auto needed = std::bit_ceil(static_cast<std::uint64_t>(block_[2] + margins_.span(2)));
    const auto widest = static_cast<int>(std::clamp<std::uint64_t>(needed, warp_lanes, usual));
    for (int columns = KNOB("K_W", widest); columns >= warp_lanes; columns /= 2) {
      for (const int blocks : {KNOB("K_BLOCKS", 3), 2}) {
        for (const int band : {KNOB("K_BAND", 32), 24, 16, 12, 8, 6, 4}) {
          FusedTiling tiling{.row_cells = columns, .band = band, .blocks_at_once = blocks};
          tiling.loads_ahead = KNOB("K_AHEAD", 0) != 0;
          tiling.lanes = std::min(KNOB("K_THREADS", fused_threads(2)),
                                  columns / step_vector_cells(largest_cell_));
          tiling.thread_rows = KNOB("K_THREADS", fused_threads(2)) / tiling.lanes;
          if (lay_out(tiling)) return tiling;
        }
      }
    }
    return std::nullopt;
  }

  std::optional<FusedTiling> of_a_line() const {
    for (int columns = 4096; columns >= 256; columns /= 2) {
      FusedTiling tiling{.row_cells = columns, .lanes = fused_threads(1), .blocks_at_once = 3};
      if (lay_out(tiling)) return tiling;
    }
    return std::nullopt;
  }

 private:
  std::int64_t cells_held(const FusedTiling& tiling) const {
    return divide_up(block_[1], tiling.tile[1]) * divide_up(block_[2], tiling.tile[2]) *
           tiling.plane_cells();
  }

  /// Completes a tiling that has its rows, columns and band. False if they don't fit.
  bool lay_out(FusedTiling& tiling) const {
    const int rank = schedule_.rank();
    tiling.indent = margins_.low;
    tiling.tile = {1, tiling.rows - margins_.span(1), tiling.row_cells - margins_.span(2)};
    tiling.tile[march_axis(rank)] = KNOB("K_MARCH", rank == 3 ? 128 : 512);
    if (tiling.tile[1] < 1 || tiling.tile[2] < 1) return false;

    // Enough for a tile at a corner of the block. One that has many walls may need more.
    tiling.cached_operations =
        static_cast<int>(8 * schedule_.loads().size() + 2 * schedule_.tasks().size());
    // A Window may load cells that its update ignores, before the first ring or after the last.
    int radius = 0;
    for (const PassStage& stage : schedule_.program().stages) {
      if (stage.layout != nullptr) radius = std::max(radius, std::ranges::max(stage.layout->radii));
    }
    const std::int64_t guard =
        round_up(((rank == 3 ? radius * tiling.row_cells : 0) + 16) * largest_cell_, 128);
    std::int64_t bytes =
        round_up(std::max(guard, tiling.cached_operations * std::ssize(Operation{})), 128);

    std::vector<bool> is_loaded(schedule_.rings().size());
    for (const int load : schedule_.loads()) is_loaded[schedule_.values()[load].ring] = true;
    tiling.rings.clear();
    for (std::size_t r = 0; r < is_loaded.size(); ++r) {
      const PassSchedule::Ring& ring = schedule_.rings()[r];
      const std::int64_t slots =
          ring.slots(tiling.band * (is_loaded[r] && tiling.loads_ahead ? 2 : 1));
      tiling.rings.push_back(RingPlace::at(bytes, slots));
      bytes += slots * tiling.plane_cells() * ring.cell_bytes;
    }
    bytes += guard;
    tiling.shared_bytes = static_cast<int>(bytes);
    constexpr int kept_by_the_gpu = 1024;  // for each block
    return bytes <= (gpu_.shared_bytes + kept_by_the_gpu) / tiling.blocks_at_once - kept_by_the_gpu;
  }

  using Operation = std::array<std::byte, sizeof(TileOperation)>;

  const PassSchedule& schedule_;
  GpuSizes gpu_;
  Index<3> block_;
  Margins margins_;
  int largest_cell_ = 0;
};

}  // namespace

std::optional<FusedTiling> choose_fused_tiling(const PassSchedule& schedule, const GpuSizes& gpu) {
  if (!fits_a_kernel(schedule)) return std::nullopt;
  const Tilings tilings(schedule, gpu);
  if (schedule.rank() == 1) return tilings.of_a_line();
  return schedule.rank() == 2 ? tilings.of_a_square() : tilings.of_a_cube();
}

}  // namespace sundog::detail::inline stencil
