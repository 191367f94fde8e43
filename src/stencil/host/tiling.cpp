// Chooses the depth of a CPU's passes, and their tiles.

#include "stencil/host/tiling.hpp"

#include <algorithm>
#include <cmath>

#include <sundog/pe/detail/peers.hpp>
#include <sundog/view/detail/host_threads.hpp>

#include "grid/copy_loops.hpp"
#include "stencil/machine.hpp"
#include "stencil/pass/engine.hpp"
#include "stencil/step.hpp"

namespace sundog::detail::inline stencil {
namespace {

constexpr std::int64_t column_unit = 64;  // tiles start on cache lines, whatever the cell's size
/// The kernel may compute up to 64 cells twice at each end of a row, so rows in 2D are far longer.
constexpr std::int64_t least_columns_in_2d = 448;

/// The extent that cuts `whole` into equal parts of at most about `most`.
std::int64_t evenly(std::int64_t whole, std::int64_t most, std::int64_t unit = 1) {
  return round_up(divide_up(whole, divide_up(whole, std::max(most, unit))), unit);
}

/// The most columns, margins included, that a row of split or widened cells has room for.
std::int64_t longest_ring_row(const PassSchedule& schedule) {
  std::int64_t columns = INT64_MAX;
  for (const PassSchedule::Ring& ring : schedule.rings()) {
    if (ring.form.is_whole()) continue;
    const int bytes = ring.form.widened ? sizeof(WidenedCell) : ring.cell_bytes / ring.form.parts;
    columns = std::min(columns, part_pitch(schedule.rank()) / bytes);
  }
  return columns;
}

/// Whether the cells are like those of lattice Boltzmann, and cost more to split than to update.
bool has_large_cells(const PassSchedule& schedule) {
  return std::ranges::any_of(schedule.tasks(), [&](const PassSchedule::Task& task) {
    return std::ranges::any_of(task.writes,
                               [&](int value) { return schedule.values()[value].form.parts > 8; });
  });
}

/// The bytes that the cache holds for each cell of a plane: the rings and, beside those of several
/// tasks, the planes that are on their way from memory and to it.
std::int64_t ring_bytes_per_cell(const PassSchedule& schedule, std::int64_t planes) {
  std::int64_t bytes =
      schedule.tasks().size() > 1 ? schedule.loaded_bytes() + schedule.stored_bytes() : 0;
  for (const PassSchedule::Ring& ring : schedule.rings())
    bytes += ring.cell_bytes * ring.slots(planes);
  return bytes;
}

bool is_list(const PassSchedule& schedule) { return schedule.program().stages.size() > 1; }

bool is_list_on_many_cores(const PassSchedule& schedule, int threads) {
  return is_list(schedule) &&
         cores_at_work(schedule.grid().team(), threads) > cores_that_fill_memory;
}

/// The bytes of cache that the rings of a tile in 3D may fill.
std::int64_t room_for_bands(const PassSchedule& schedule, int threads) {
  const CacheSizes caches = cache_sizes();
  std::int64_t room = caches.cramps_planes() ? 2 << 20 : caches.level2 / 2;
  if (has_large_cells(schedule)) {
    // If they would leave the second cache mostly margins, they reach into any third.
    const std::int64_t least_cells = 3 * schedule.margins().span(1) * 2 * column_unit;
    room = caches.level2 * 5 / 8;
    if (room < least_cells * ring_bytes_per_cell(schedule, 1)) room = 1600 << 10;
  }
  // Memory is then dear enough to give up the room that its planes pass through.
  if (is_list_on_many_cores(schedule, threads)) room = std::max(room, caches.level2 * 7 / 8);
  // Only a pass of several tasks has margins enough to gain from a cache that is a little slower.
  return schedule.tasks().size() > 1 ? std::max(room, caches.level3_share()) : room;
}

/// A row in 3D that is cut starts and ends in cache lines that it shares with other tiles, and
/// memory is slow to find its start. That costs as much as a few more lines of each array.
double cut_row_cost(const PassSchedule& schedule, std::int64_t columns) {
  if (columns >= schedule.block().extent(2) || schedule.loads().empty()) return 1;
  const std::int64_t extra_bytes = 4 * cache_line_bytes * std::ssize(schedule.loads());
  return 1 +
         static_cast<double>(extra_bytes) / static_cast<double>(columns * schedule.loaded_bytes());
}

/// The planes of a tile, where `abreast` tiles share a plane. Each cut of the march repeats its
/// `margins`, but with too few tiles some threads wait for others.
std::int64_t host_march_length(std::int64_t planes, std::int64_t margins, std::int64_t abreast,
                               int threads) {
  const auto time_with = [&](std::int64_t length) {
    const std::int64_t turns = divide_up(abreast * divide_up(planes, length), threads);
    // Threads differ in speed, so the last ends about a quarter of a tile late.
    return (4 * turns + 1) * (4 * length + 3 * margins);
  };
  const std::int64_t enough_tiles = threads == 1 ? 1 : std::int64_t{8} * threads;
  std::int64_t best = planes;
  for (std::int64_t cuts = 2; cuts <= divide_up(enough_tiles, abreast); ++cuts) {
    const std::int64_t length = divide_up(planes, cuts);
    if (time_with(length) < time_with(best)) best = length;
  }
  return best;
}

/// The time for a cell's step at this depth, in steps in cache: tiles compute their margins too,
/// and each pass reads and writes memory once.
double relative_cost(const PassSchedule& schedule, const Index<3>& reach, double memory_cost) {
  const int depth = schedule.depth();
  const Index<3> tile = choose_tiling(schedule, current_threads()).tile;
  double computed = 1;
  double read = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double margin = static_cast<double>(reach[axis]) / static_cast<double>(tile[axis]);
    computed *= 1 + margin * (depth - 1);
    read *= 1 + 2 * margin * depth;
  }
  return computed + memory_cost * (read + 1) / 2 / depth;
}

/// The most cells by which a pass may reach past its tile. In 2D, strips and their channels stay
/// within a sixth of the block's own memory. In 3D, the rings of a deeper pass outgrow the cache.
std::int64_t widest_margin(const StencilLayout& layout, int radius) {
  if (layout.rank() == 1) return max_pass_depth;
  if (layout.rank() == 3) return cache_sizes().near_level3 > 0 && radius == 1 ? 6 : 4;
  const Box<3> block = layout.computed();
  return std::max<std::int64_t>(8, std::min(block.extent(1), block.extent(2)) / 128);
}

/// In cache a pass saves no traffic, and its copies and margins cost. It then pays only by saving
/// exchanges that are dear: those that visit the caches of this PE's other threads, or other nodes.
bool single_steps_win(const StencilLayout& layout) {
  const std::int64_t cells = layout.computed().size();
  const int threads = current_threads();
  if (cells * layout.bytes_per_cell() / threads > cache_sizes().level2 * 3 / 4) return false;
  if (!all_mapped(layout.team(), working_kind(layout.kind()))) return false;
  if (layout.rank() == 3 || threads == 1 || cells < 2 * cells_worth_a_direct_thread) return true;
  return layout.team().size() == 1 && layout.ghosts_are_constant();
}

}  // namespace

int cores_at_work(const Team& team, int threads) {
  int pes = 0;
  for (int pe = 0; pe < team.size(); ++pe)
    pes += place_of(team, pe).node == place_of(team, team.rank()).node ? 1 : 0;
  return pes * threads;
}

bool has_room_for_a_tile(const PassSchedule& schedule) {
  return longest_ring_row(schedule) - schedule.margins().span(2) >= column_unit;
}

HostTiling choose_tiling(const PassSchedule& schedule, int threads) {
  const Index<3> block = schedule.block().extents();
  const Margins& reach = schedule.margins();
  const std::int64_t cell_bytes = schedule.loaded_bytes() + schedule.stored_bytes();
  const CacheSizes caches = cache_sizes();
  const int march = march_axis(schedule.rank());
  HostTiling tiling{.tile = block,
                    .bypass_cache = outgrows_caches(block.product() * cell_bytes, threads)};
  Index<3>& tile = tiling.tile;

  const auto columns_of = [&](std::int64_t bytes, std::int64_t least = column_unit) {
    const std::int64_t room = longest_ring_row(schedule) - reach.span(2);
    return evenly(block[2],
                  std::min(std::max(bytes / cell_bytes, least), room / column_unit * column_unit),
                  column_unit);
  };

  if (schedule.rank() == 1) {
    tile[2] = columns_of(caches.level1 * 2 / 3);
  } else if (schedule.rank() == 2) {
    // Long rows and several at a time spread the cost of a call; the rings stay in the second
    // cache.
    const auto columns_that_fit = [&](std::int64_t planes) {
      return caches.level2 / 2 / ring_bytes_per_cell(schedule, planes);
    };
    tiling.planes = columns_that_fit(8) >= least_columns_in_2d ? 8 : 4;
    const std::int64_t fit = columns_that_fit(tiling.planes) * cell_bytes;
    tile[2] = columns_of(std::min<std::int64_t>(fit, 16 << 10), least_columns_in_2d);
    tiling.fits_cache = 2 * columns_that_fit(4) >= std::min(least_columns_in_2d, block[2]);
  } else {
    // Whole rows where possible, in bands so thin that the rings stay in the cache.
    const std::int64_t plane_cells =
        room_for_bands(schedule, threads) / ring_bytes_per_cell(schedule, 1);
    const std::int64_t margins = reach.span(1);
    const auto rows_of = [&](std::int64_t columns) {
      return evenly(block[1], std::max(margins, plane_cells / (columns + margins) - margins));
    };
    const auto waste = [&](std::int64_t columns) {
      const auto rows = static_cast<double>(rows_of(columns));
      return (1 + static_cast<double>(margins) / rows) * cut_row_cost(schedule, columns);
    };
    tile[2] = columns_of(4096, 2 * column_unit);
    // The many arrays of a list would get rows so short that their ends cost more than the margins.
    for (std::int64_t most = tile[2]; is_list(schedule) && most <= 1024; most += column_unit) {
      const std::int64_t columns = columns_of(0, most);
      if (2 * margins * (columns + margins) <= plane_cells && waste(columns) < waste(tile[2]))
        tile[2] = columns;
    }
    tile[1] = rows_of(tile[2]);
    tiling.bypass_in_place = tiling.bypass_cache && is_list_on_many_cores(schedule, threads);
    tiling.cut_row_cost = cut_row_cost(schedule, tile[2]);
    tiling.fits_cache = (tile[1] + margins) * tile[2] <= 2 * plane_cells;
  }

  constexpr std::int64_t cells_worth_a_thread = 1024;
  threads = static_cast<int>(
      std::clamp<std::int64_t>(block.product() / cells_worth_a_thread, 1, threads));
  const std::int64_t abreast =
      divide_up(block[2], tile[2]) * (march == 0 ? divide_up(block[1], tile[1]) : 1);
  constexpr std::int64_t longest = 1 << 30;  // places in a ring are counted in 32 bits
  tile[march] =
      std::min(host_march_length(block[march], reach.span(march), abreast, threads), longest);
  return tiling;
}

int host_depth(const StencilLayout& layout, int wanted) {
  if (wanted == 0 && single_steps_win(layout)) return 1;
  const PassProgram program = program_of_iterate(layout);
  const PassSchedule one_step(program, 1);
  const Index<3> reach = layout.pass_shape().reach;
  const std::int64_t possible =
      std::min<std::int64_t>(max_pass_depth, (longest_ring_row(one_step) - column_unit) /
                                                 (2 * std::max<std::int64_t>(reach[2], 1)));
  if (wanted > 0) return static_cast<int>(std::min<std::int64_t>(wanted, possible));
  if (layout.rank() == 3 && reach[2] <= 1 && has_large_cells(one_step)) return 2;

  // Moving a cell through memory takes about as long as loading this many from the cache.
  constexpr double loads_per_transfer = 30;
  const int radius = std::ranges::max(layout.radii);
  double loads = 2 * layout.rank() * radius + 1;
  if (layout.corners) loads = std::pow(2 * radius + 1, layout.rank());
  const double memory_cost = loads_per_transfer / loads;
  const std::int64_t deepest = widest_margin(layout, radius) / std::max(radius, 1);
  int best = 1;
  double least = std::max(1.0, memory_cost);
  for (const int depth : {2, 3, 4, 6, 8, 12, 16, 24, 32}) {
    if (depth > std::min(deepest, possible)) break;
    const PassSchedule schedule(program, depth);
    if (layout.rank() == 2 && depth > 2 &&
        ring_bytes_per_cell(schedule, 4) * least_columns_in_2d > cache_sizes().level2)
      break;
    if (const double cost = relative_cost(schedule, reach, memory_cost); cost < 0.98 * least) {
      best = depth;
      least = cost;
    }
  }
  return best;
}

bool host_steps_in_place(const StencilLayout& layout) {
  return outgrows_caches(layout.computed().size() * layout.bytes_per_cell(), current_threads());
}

}  // namespace sundog::detail::inline stencil
