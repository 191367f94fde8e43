#include "stencil/gpu/fused_tiling.hpp"

#include <algorithm>
#include <bit>

namespace sundog::detail::inline stencil {
namespace {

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
    const auto spare_rows = static_cast<int>(margins_.span(1));
    for (const int columns : {128, 64, 32}) {
      FusedTiling tiling = with_threads(columns, 1);
      tiling.loads_ahead = true;
      tiling.rows = static_cast<int>(std::min<std::int64_t>(block_[1] + spare_rows, 128));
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

  /// Several blocks to a multiprocessor, which hide each other's loads and waits. Each has as wide
  /// a band as it can hold, so that a thread takes many lines of a task once it has found them.
  std::optional<FusedTiling> of_a_square() const {
    constexpr int enough_lines = 4;
    constexpr int most_lines = 16;
    const auto needed = std::bit_ceil(static_cast<std::uint64_t>(block_[2] + margins_.span(2)));
    const std::uint64_t usual = largest_cell_ > 8 && margins_.span(2) <= 8 ? 64 : 128;
    std::optional<FusedTiling> best;
    for (auto columns = static_cast<int>(std::clamp<std::uint64_t>(needed, warp_lanes, usual));
         columns >= warp_lanes && !best; columns /= 2) {
      for (const int blocks : {4, 2}) {
        FusedTiling tiling = with_threads(columns, blocks);
        tiling.band = most_lines * tiling.thread_rows;
        while (tiling.band > 0 && !lay_out(tiling)) tiling.band -= tiling.thread_rows;
        if (tiling.band == 0) continue;
        best = tiling;
        if (tiling.lines_per_thread() >= enough_lines) break;
      }
    }
    return best;
  }

  std::optional<FusedTiling> of_a_line() const {
    for (int columns = 4096; columns >= 512; columns /= 2) {
      if (FusedTiling tiling = with_threads(columns, 4); lay_out(tiling)) return tiling;
    }
    return std::nullopt;
  }

 private:
  FusedTiling with_threads(int columns, int blocks) const {
    const int threads = fused_threads / blocks;
    const int lanes = std::min(threads, columns / step_vector_cells(largest_cell_));
    return {.row_cells = columns,
            .lanes = lanes,
            .thread_rows = threads / lanes,
            .blocks_at_once = blocks};
  }

  std::int64_t cells_held(const FusedTiling& tiling) const {
    return divide_up(block_[1], tiling.tile[1]) * divide_up(block_[2], tiling.tile[2]) *
           tiling.plane_cells();
  }

  /// Completes a tiling that has its rows, columns and band. False if they don't fit.
  bool lay_out(FusedTiling& tiling) const {
    const int rank = schedule_.rank();
    tiling.indent = margins_.low;
    tiling.tile = {1, tiling.rows - margins_.span(1), tiling.row_cells - margins_.span(2)};
    tiling.tile[march_axis(rank)] = 1;
    tiling.most_rows = static_cast<int>(tiling.tile[1]);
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
    tiling.table_entries = 0;
    for (const PassSchedule::Task& task : schedule_.tasks())
      tiling.table_entries += table_entries_of(schedule_, task);
    if (tiling.table_entries > tiling.lanes * tiling.thread_rows) return false;
    const auto described = static_cast<std::int64_t>(
        2 * sizeof(int) * tiling.table_entries + sizeof(TileOperation) * tiling.cached_operations);
    std::int64_t bytes = round_up(std::max(guard, described), 128);

    std::vector<bool> is_loaded(schedule_.rings().size());
    for (const int load : schedule_.loads()) is_loaded[schedule_.values()[load].ring] = true;
    tiling.rings.clear();
    for (std::size_t r = 0; r < is_loaded.size(); ++r) {
      const PassSchedule::Ring& ring = schedule_.rings()[r];
      const std::int64_t slots =
          ring.slots(std::int64_t{tiling.band} * (is_loaded[r] && tiling.loads_ahead ? 2 : 1));
      tiling.rings.push_back(RingPlace::at(bytes, slots));
      bytes += slots * tiling.plane_cells() * ring.cell_bytes;
    }
    bytes += guard;
    tiling.shared_bytes = static_cast<int>(bytes);
    constexpr int kept_by_the_gpu = 1024;  // for each block
    return bytes <= (gpu_.shared_bytes + kept_by_the_gpu) / tiling.blocks_at_once - kept_by_the_gpu;
  }

  const PassSchedule& schedule_;
  GpuSizes gpu_;
  Index<3> block_;
  Margins margins_;
  int largest_cell_ = 0;
};

}  // namespace

int table_entries_of(const PassSchedule& schedule, const PassSchedule::Task& task) {
  if (schedule.rank() < 3) return 0;
  std::int64_t entries = std::ssize(task.writes);
  for (const int radius : schedule.program().stages[task.stage].layout->radii)
    entries += 2 * radius + 1;
  return static_cast<int>(round_up(entries, TableEntry::per_load));
}

Index<3> tile_for(const FusedTiling& tiling, const Index<3>& extents, int rank,
                  const GpuSizes& gpu) {
  Index<3> tile = tiling.tile;
  std::int64_t abreast = divide_up(extents[2], tile[2]);
  if (rank == 3) {
    const std::int64_t down = divide_up(extents[1], tiling.most_rows);
    tile[1] = divide_up(extents[1], down);
    abreast *= down;
  }
  const int march = march_axis(rank);
  tile[march] = march_length(extents[march], rank == 3 ? 128 : 512, abreast,
                             std::int64_t{gpu.multiprocessors} * tiling.blocks_at_once);
  return tile;
}

std::int64_t planes_marched(const PassSchedule& schedule, const Index<3>& tile) {
  const PassSchedule::Extent& extent = schedule.extent(schedule.depth());
  return tile[march_axis(schedule.rank())] + extent.end_front - extent.first_front;
}

std::optional<FusedTiling> choose_fused_tiling(const PassSchedule& schedule, const GpuSizes& gpu) {
  if (!fits_a_kernel(schedule)) return std::nullopt;
  const Tilings tilings(schedule, gpu);
  std::optional<FusedTiling> tiling = schedule.rank() == 1   ? tilings.of_a_line()
                                      : schedule.rank() == 2 ? tilings.of_a_square()
                                                             : tilings.of_a_cube();
  if (tiling) tiling->tile = tile_for(*tiling, schedule.block().extents(), schedule.rank(), gpu);
  return tiling;
}

}  // namespace sundog::detail::inline stencil
