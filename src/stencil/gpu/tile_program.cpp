// A tile's program does in each round what HostTile::advance does on a CPU.

#include "stencil/gpu/tile_program.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "stencil/pass/wall_ghosts.hpp"

namespace sundog::detail::inline stencil {
namespace {

std::int16_t small(std::int64_t number) { return static_cast<std::int16_t>(number); }

bool covers(const Box<3>& outer, const Box<3>& inner) {
  return intersection(outer, inner) == inner;
}

class ProgramWriter {
  using Kind = TileTurn::Kind;
  using Wait = TileTurn::Wait;
  using Task = PassSchedule::Task;

  static constexpr int none = PassSchedule::none;

 public:
  ProgramWriter(const FusedJob& job, const Box<3>& tile, std::vector<TileOperation>& programs)
      : job_(job),
        schedule_(job.schedule),
        extent_(schedule_.extent(job.pass.depth)),
        march_(march_axis(schedule_.rank())),
        tile_(tile),
        origin_(tile.low - job.tiling.indent),
        programs_(programs),
        rings_(schedule_.rings().size()) {}

  FusedTile write() {
    const std::size_t first = programs_.size();
    const int lead = job_.tiling.loads_ahead ? job_.tiling.band : 0;
    // The wait at the start of a round frees the oldest planes, and ends any loads that ran ahead.
    wait_ = Wait::loads;
    for (const int value : schedule_.loads()) load(value, lead);
    if (lead == 0) wait_ = Wait::loads;
    for (const int value : schedule_.loads()) {
      if (extent_.values[value]) publish(value);
    }
    for (int t = 0; t < std::ssize(extent_.tasks); ++t) run_task(t);
    form_batches(std::span(programs_).subspan(first));
    return {origin_, static_cast<int>(first), static_cast<int>(programs_.size() - first),
            static_cast<int>(tile_.low[march_] - origin_[march_] + extent_.first_front - lead),
            static_cast<int>(tile_.high[march_] - origin_[march_] + extent_.end_front)};
  }

 private:
  struct RingState {
    bool is_read = false;  ///< since the last wait
    bool is_written = false;
    // Constant ghosts that came with a load stay right until something else is put there.
    int loaded_variable = none;
    Box<3> loaded;
    bool has_lost_high_ghosts[3] = {};
  };

  void form_batches(std::span<TileOperation> program) const {
    const unsigned warps = job_.tiling.lanes * job_.tiling.thread_rows / warp_lanes;
    for (std::size_t first = 0; first < program.size(); first += program[first].turn.batch) {
      TileTurn& head = program[first].turn;
      const auto may_join = [&](std::size_t n) {
        return n < program.size() && program[n].turn.kind != Kind::update &&
               program[n].turn.wait == Wait::none;
      };
      head.batch = 1;
      while (head.kind != Kind::update && head.batch < UINT8_MAX && may_join(first + head.batch))
        ++head.batch;
      head.warp_bits = static_cast<std::uint8_t>(std::bit_width(warps / head.batch / 2));
    }
  }

  int ring_of(int value) const { return schedule_.values()[value].ring; }
  int cell_bytes(int ring) const { return schedule_.rings()[ring].cell_bytes; }

  /// The operation that is added next waits if an earlier one could still be at this ring.
  void will_use(int ring, bool writes) {
    if (wait_ == Wait::none && (rings_[ring].is_written || (writes && rings_[ring].is_read)))
      wait_ = Wait::threads;
    uses_.emplace_back(ring, writes);
  }

  TileOperation& add(Kind kind, std::int64_t lag, const Box<3>& box) {
    if (wait_ != Wait::none) {
      for (RingState& ring : rings_) ring.is_read = ring.is_written = false;
    }
    for (const auto& [ring, writes] : std::exchange(uses_, {}))
      (writes ? rings_[ring].is_written : rings_[ring].is_read) = true;
    const std::int16_t first = small(box.low[march_] - origin_[march_]);
    const std::int16_t last = small(box.high[march_] - origin_[march_]);
    TileOperation& operation = programs_.emplace_back();
    operation.turn = {.kind = kind,
                      .wait = std::exchange(wait_, Wait::none),
                      .lag = small(lag),
                      .first = first,
                      .last = last,
                      .first_ghost = first,
                      .last_ghost = last};
    return operation;
  }

  int offset_in_plane(int ring, const Index<3>& cell) const {
    const std::int64_t row = march_ == 0 ? cell[1] - origin_[1] : 0;
    return static_cast<int>((row * job_.tiling.row_cells + cell[2] - origin_[2]) *
                            cell_bytes(ring));
  }

  RingWords words_of(int ring, const Box<3>& box, int word_bytes) const {
    const std::int64_t words = box.extent(2) * cell_bytes(ring) / word_bytes;
    return {.ring = job_.tiling.rings[ring],
            .corner = offset_in_plane(ring, box.low),
            .plane_bytes = job_.tiling.plane_cells() * cell_bytes(ring),
            .row_bytes = job_.tiling.row_cells * cell_bytes(ring),
            .word_bytes = word_bytes,
            .lane_bits = std::min(5, static_cast<int>(std::bit_width(std::uint64_t(words - 1)))),
            .words = small(words),
            .rows = small(march_ == 0 ? box.extent(1) : 1)};
  }

  MemoryWords words_of(const Cells& cells) const {
    const std::int64_t plane_bytes = cells.strides[march_];
    return {reinterpret_cast<std::uintptr_t>(cells.data) -
                (cells.box.low[march_] - origin_[march_]) * plane_bytes,
            plane_bytes, march_ == 0 ? cells.strides[1] : 0};
  }

  /// Between a ring and all of `cells`, in the widest words that suit both.
  void move(Kind kind, int ring, std::int64_t lag, const Cells& cells) {
    const Box<3>& box = cells.box;
    if (box.empty()) return;
    const MemoryWords memory = words_of(cells);
    const std::uint64_t bits = 16 | memory.corner | memory.plane_bytes | memory.row_bytes |
                               offset_in_plane(ring, box.low) | box.extent(2) * cell_bytes(ring);
    const int widest = 1 << std::countr_zero(bits);
    if (kind != Kind::load) will_use(ring, false);
    TileOperation& operation = add(kind, lag, box);
    operation.words = words_of(ring, box, widest == 8 ? 4 : widest);
    operation.memory = memory;
  }

  /// The same for a field's own array, whose rows are aligned as the ring's are but may end ragged.
  void move_owned(Kind kind, int ring, std::int64_t lag, const Cells& cells) {
    Box<3> whole_vectors = cells.box;
    if (whole_vectors.empty()) return;
    whole_vectors.high[2] -= whole_vectors.extent(2) % aligned_cells;
    Box<3> rest = cells.box;
    rest.low[2] = whole_vectors.high[2];
    move(kind, ring, lag, cells.part(whole_vectors));
    move(kind, ring, lag, cells.part(rest));
  }

  void load(int number, int lead) {
    const std::optional<Margins>& margins = extent_.values[number];
    if (!margins) return;
    const PassSchedule::Value& value = schedule_.values()[number];
    const TileArrays& arrays = job_.arrays[value.variable];
    const Box<3> box = margins->around(tile_);
    Box<3> aligned = box;
    aligned.low[2] -= (box.low[2] - origin_[2]) % aligned_cells;
    aligned.high[2] = origin_[2] + round_up(box.high[2] - origin_[2], aligned_cells);
    for (const Cells& source : arrays.sources)
      move_owned(Kind::load, value.ring, value.lag - lead, source.part(aligned));
    for (const Cells& strip : arrays.strips)
      move(Kind::load, value.ring, value.lag - lead, strip.part(box));
    rings_[value.ring].loaded_variable = value.variable;
    rings_[value.ring].loaded = box;
  }

  /// Stores and probes the planes that a value has just got.
  void publish(int number) {
    const PassSchedule::Value& value = schedule_.values()[number];
    const ProbeRows& rows = job_.pass.rows;
    for (const auto& [point, column] : job_.probes) {
      for (int step = 0; step < job_.pass.depth && tile_.contains(point); ++step) {
        if (schedule_.value_after(step, rows.state) != number) continue;
        const std::int64_t offset =
            step * rows.row_bytes + std::int64_t{column} * cell_bytes(value.ring);
        const Box<3> cell(point, point + Index<3>::filled(1));
        will_use(value.ring, false);
        TileOperation& operation = add(Kind::probe, value.lag, cell);
        operation.words = words_of(value.ring, cell, word_bytes(cell_bytes(value.ring)));
        operation.memory = {static_cast<std::uintptr_t>(offset)};
      }
    }
    const int variable = extent_.stored_as[number];
    if (variable == none) return;
    for (const Cells& target : job_.arrays[variable].targets)
      move_owned(Kind::store, value.ring, value.lag, target.part(tile_));
  }

  TileOperation& copy(int to, const Box<3>& box, int from, const Index<3>& corner,
                      std::int64_t lag) {
    will_use(from, false);
    will_use(to, true);
    TileOperation& operation = add(Kind::image, lag, box);
    operation.words = words_of(to, box, cell_bytes(to));
    const bool in_plane = corner[march_] == box.low[march_];
    operation.image = {
        job_.tiling.rings[from], offset_in_plane(from, corner),
        in_plane ? ImageCells::same_plane : static_cast<int>(corner[march_] - origin_[march_])};
    return operation;
  }

  /// The ghosts beyond the walls that a task reads of one input, to compute `box`.
  void fill_walls(const Task& task, int input, const Box<3>& box) {
    const PassSchedule::Read& read = task.reads[input];
    if (read.has_walls) return;
    const int variable = schedule_.program().stages[task.stage].inputs[input];
    const PassField& field = job_.fields[variable];
    const int ring = ring_of(read.value);
    RingState& state = rings_[ring];
    for_each_wall_read(field, box, read, [&](const Box<3>& ghosts, int axis, int side) {
      const auto follow_task = [&](TileTurn& turn) {
        turn.first = small(box.low[march_] - origin_[march_]);
        turn.last = small(box.high[march_] - origin_[march_]);
        if (axis != march_ && !read.corners) return;
        turn.before = static_cast<std::uint8_t>(read.cells.low[march_]);
        turn.after = static_cast<std::uint8_t>(read.cells.high[march_]);
      };
      if (state.loaded_variable != variable) state.loaded_variable = none;
      if (field.is_constant(axis, side)) {
        if (state.loaded_variable == variable && covers(state.loaded, ghosts) &&
            (side == 0 || !state.has_lost_high_ghosts[axis]))
          return;
        const FieldSpec& spec = schedule_.program().variables[variable].field->spec();
        const bool is_one_cell = Wall::values(spec.boundary[axis][side]).rank == 0;
        for (const Cells& strip : field.level0) {
          const Cells cells = strip.part(ghosts);
          if (cells.box.empty()) continue;
          will_use(ring, true);
          TileOperation& operation = add(Kind::constant, task.lag, cells.box);
          operation.words = words_of(ring, cells.box, cell_bytes(ring));
          operation.memory = words_of(cells);
          if (is_one_cell)
            operation.memory = {reinterpret_cast<std::uintptr_t>(cells.data), 0, 0, true};
          follow_task(operation.turn);
        }
        return;
      }
      for (Box<3> layer = ghosts; layer.low[axis] < ghosts.high[axis]; ++layer.low[axis]) {
        layer.high[axis] = layer.low[axis] + 1;
        Index<3> image = layer.low;
        image[axis] = field.image(axis, side, image[axis]);
        TileOperation& operation = copy(ring, layer, ring, image, task.lag);
        operation.image.reflection = field.reflection(axis, side, layer.low[axis]);
        operation.image.type = job_.types + variable;
        follow_task(operation.turn);
      }
    });
  }

  /// Outside `limits` no cell may be written.
  void compute(int number, const Box<3>& wanted, const Box<3>& limits) {
    const Box<3> box = intersection(wanted, limits);
    if (box.empty()) return;
    const Task& task = schedule_.tasks()[number];
    for (int i = 0; i < std::ssize(task.reads); ++i) fill_walls(task, i, box);
    for (const PassSchedule::Read& read : task.reads) will_use(ring_of(read.value), false);
    for (const int value : task.writes) will_use(ring_of(value), true);
    add(Kind::update, task.lag, box).update = {
        .number = static_cast<std::uint8_t>(schedule_.program().stages[task.stage].fused.number),
        .step = static_cast<std::uint8_t>(task.step),
        .stage = static_cast<std::uint8_t>(task.stage),
        .operands = static_cast<std::uint8_t>(job_.first_operand[number]),
        .functor = small(job_.functors[task.stage]),
        .first_row = small(march_ == 0 ? box.low[1] - origin_[1] : 0),
        .rows = small(march_ == 0 ? box.extent(1) : 1),
        .first_column = small(box.low[2] - origin_[2]),
        .last_column = small(box.high[2] - origin_[2]),
        .keeps_before = limits.low[2] > box.low[2] - aligned_cells,
        .keeps_after = limits.high[2] < box.high[2] + aligned_cells};
  }

  /// Computes each periodic image of a region that meets the box.
  void compute_region(int number, const Box<3>& box, Box<3> region, int axis = 0) {
    if (axis == 3)
      return compute(number, box, intersection(region, schedule_.tasks()[number].domain));
    const std::int64_t period = schedule_.period()[axis];
    if (period == 0) return compute_region(number, box, region, axis + 1);
    Index<3> turns;
    for (turns[axis] = box.low[axis] - wrapped(box.low[axis], period); turns[axis] < box.high[axis];
         turns[axis] += period) {
      compute_region(number, box, region.shifted(turns), axis + 1);
    }
  }

  void run_task(int number) {
    const std::optional<Margins>& margins = extent_.tasks[number];
    if (!margins) return;
    const Task& task = schedule_.tasks()[number];
    const Box<3> box = intersection(margins->around(tile_), task.domain);
    if (box.empty()) return;
    if (const auto& region = schedule_.program().stages[task.stage].region) {
      for (std::size_t o = 0; o < task.writes.size(); ++o) {
        const int old = task.replaces[o];
        if (old != none && ring_of(old) != ring_of(task.writes[o]))
          copy(ring_of(task.writes[o]), box, ring_of(old), box.low, task.lag);
      }
      compute_region(number, box, *region);
    } else {
      compute(number, box, task.domain);
    }
    for (const int value : task.writes) {
      RingState& state = rings_[ring_of(value)];
      if (state.loaded_variable != none) {
        const Box<3>& domain = job_.fields[state.loaded_variable].domain;
        for (int axis = 0; axis < 3; ++axis)
          state.has_lost_high_ghosts[axis] |= task.domain.high[axis] > domain.high[axis];
      }
      publish(value);
    }
  }

  const FusedJob& job_;
  const PassSchedule& schedule_;
  const PassSchedule::Extent& extent_;
  int march_;
  Box<3> tile_;
  Index<3> origin_;
  std::vector<TileOperation>& programs_;
  std::vector<RingState> rings_;
  std::vector<std::pair<int, bool>> uses_;  ///< of the next operation
  Wait wait_ = Wait::none;                  ///< and what it waits for
};

}  // namespace

FusedTile write_tile_program(const FusedJob& job, const Box<3>& box,
                             std::vector<TileOperation>& programs) {
  return ProgramWriter(job, box, programs).write();
}

}  // namespace sundog::detail::inline stencil
