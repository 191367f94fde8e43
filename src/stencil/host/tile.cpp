#include "stencil/host/tile.hpp"

#include <algorithm>
#include <iterator>

#include "stencil/host/memory.hpp"
#include "stencil/host/prefetcher.hpp"
#include "stencil/host/sweeps.hpp"
#include "stencil/host/walls.hpp"

namespace sundog::detail::inline stencil {

HostTile::HostTile(const PassSchedule& schedule, const HostTiling& tiling)
    : schedule_(schedule),
      block_(schedule.block()),
      unwalled_(unbounded_where_periodic(schedule.grid(), schedule.grid().domain())),
      march_(march_axis(schedule.rank())),
      planes_(tiling.planes),
      indent_(schedule.margins().low),
      bypass_cache_(tiling.bypass_cache),
      bypass_in_place_(tiling.bypass_in_place),
      rings_(schedule.rings().size()) {
  period_ = schedule.period();
  for (int v = 0; v < std::ssize(schedule.program().variables); ++v)
    in_place_.push_back(schedule.stores_in_place(v));
  indent_[2] = round_up(indent_[2], cache_line_bytes);
  RingShape shape{.rank = schedule.rank(),
                  .rows = schedule.rank() == 3 ? tiling.tile[1] + schedule.margins().span(1) : 1,
                  .columns = tiling.tile[2] + schedule.margins().span(2),
                  .indent = indent_[2]};
  for (std::size_t r = 0; r < rings_.size(); ++r) {
    const PassSchedule::Ring& ring = schedule.rings()[r];
    shape.slots = ring.slots(planes_);
    if (!ring.is_in_memory) rings_[r].emplace(shape, ring.cell_bytes, ring.form);
  }
}

Box<3> HostTile::planes_of(Box<3> box, std::int64_t first) const {
  box.low[march_] = std::max(box.low[march_], first);
  box.high[march_] = std::min(box.high[march_], first + planes_);
  return box;
}

void HostTile::compute(const TileJob& job, const Task& task, const Box<3>& box,
                       Prefetcher& prefetcher) const {
  const PassStage& stage = schedule_.program().stages[task.stage];
  const int rank = schedule_.rank();
  PlaneCursor inputs[max_stencil_inputs];
  PlaneCursor outputs[max_stencil_outputs];
  for (std::size_t i = 0; i < task.reads.size(); ++i) {
    const HostRing* ring = ring_of(task.reads[i].value);
    const int before = rank > 1 ? stage.layout->radii[i] : 0;
    inputs[i] = ring != nullptr
                    ? ring->cursor(box.low, before)
                    : cursor_at(job.fields[stage.inputs[i]].level0[0], box.low, rank, before);
  }
  for (std::size_t o = 0; o < task.writes.size(); ++o) {
    const HostRing* ring = ring_of(task.writes[o]);
    outputs[o] = ring != nullptr ? ring->cursor(box.low)
                                 : cursor_at(job.fields[stage.outputs[o]].output, box.low, rank);
  }
  HostSweep sweep = sweep_over(box, task.ends, block_.low[2]);
  if (sweep.lacking_inputs[2] != 0) split_off_end_column(sweep);
  for (int axis = 0; axis < 3; ++axis) {
    if (period_[axis] > 0) sweep.first[axis] = wrapped(box.low[axis], period_[axis]);
  }
  sweep.step = job.pass.step + task.step;
  sweep.in_place = task.in_place;
  sweep.inputs = inputs;
  sweep.outputs = outputs;
  sweep.callback = &prefetcher;
  sweep.stretch = prefetcher.stretch();
  const Kernels& kernels = job.kernels[stage.kernels];
  kernels.host.step(kernels.functor, sweep);
}

/// Cuts the box where an index that the update is told jumps: at periodic seams, and at end points.
void HostTile::compute_in_pieces(const TileJob& job, const Task& task, Box<3> box,
                                 Prefetcher& prefetcher) const {
  Index<3> turns;  // from the domain to this periodic image of it
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t period = period_[axis];
    if (period == 0 && (axis == 2 || task.ends.lacking[axis] == 0)) continue;
    if (period > 0) turns[axis] = box.low[axis] - wrapped(box.low[axis], period);
    const std::int64_t seam = period > 0 ? turns[axis] + period : task.ends.at[axis];
    if (seam <= box.low[axis] || seam >= box.high[axis]) continue;
    Box<3> before = box;
    before.high[axis] = box.low[axis] = seam;
    compute_in_pieces(job, task, before, prefetcher);
    return compute_in_pieces(job, task, box, prefetcher);
  }
  if (const auto& region = schedule_.program().stages[task.stage].region) {
    box = intersection(box, region->shifted(turns));
    if (box.empty()) return;
  }
  compute(job, task, box, prefetcher);
}

void HostTile::run_task(const TileJob& job, const Task& task, const Box<3>& box,
                        Prefetcher& prefetcher) {
  const PassStage& stage = schedule_.program().stages[task.stage];
  for (std::size_t i = 0; at_wall_ && i < task.reads.size(); ++i) {
    const PassSchedule::Read& read = task.reads[i];
    if (read.has_walls) continue;
    RingWalls{
        job.fields[stage.inputs[i]], *ring_of(read.value), stage.walls[i], job.kernels, period_,
        job.pass.step + task.step}
        .fill(box, read);
  }
  for (std::size_t o = 0; stage.region && o < task.writes.size(); ++o) {
    if (task.replaces[o] == PassSchedule::none) continue;
    const HostRing* from = ring_of(task.replaces[o]);
    if (const HostRing* to = ring_of(task.writes[o]); to != from) to->copy(box, *from, box.low);
  }
  compute_in_pieces(job, task, box, prefetcher);
  if ((job.pass.measured >> task.step & 1) == 0) return;
  for (std::size_t o = 0; o < task.writes.size(); ++o) {
    const PassField& field = job.fields[stage.outputs[o]];
    changes_[task.step] +=
        ring_of(task.writes[o])
            ->rough_change_from(*ring_of(task.replaces[o]),
                                intersection(intersection(box, tile_), field.output.box),
                                field.cell);
  }
}

/// Stores and probes the planes that a value has just got.
void HostTile::publish(const TileJob& job, int value, std::int64_t front) const {
  const int variable = schedule_.extent(job.pass.depth).stored_as[value];
  if (variable == PassSchedule::none && probes_.empty()) return;
  const HostRing* ring = ring_of(value);
  const Box<3> done = planes_of(tile_, front - schedule_.values()[value].lag);
  if (ring == nullptr || done.empty()) return;

  const ProbeRows& rows = job.pass.rows;
  for (const auto& [point, column] : probes_) {
    for (int step = 0; step < job.pass.depth && done.contains(point); ++step) {
      if (schedule_.value_after(step, rows.state) != value) continue;
      ring->copy_out(point, rows.first + step * rows.row_bytes +
                                std::int64_t{column} * job.fields[rows.state].cell.bytes);
    }
  }
  if (variable == PassSchedule::none) return;
  const Cells& output = job.fields[variable].output;
  if (!in_place_[variable]) return ring->store(output, done, bypass_cache_);
  ring->store(output, intersection(done, edges_->core), bypass_in_place_);
  for (const TileEdges::Edge& edge : edges_->edges) {
    if (edge.variable == variable) ring->store(edge.cells, done, false);
  }
}

void HostTile::advance(const TileJob& job, const Box<3>& tile, const TileEdges::Buffer* edges) {
  const PassSchedule::Extent& extent = schedule_.extent(job.pass.depth);
  const Box<3> read = schedule_.margins().around(tile);
  tile_ = tile;
  edges_ = edges;
  at_wall_ = intersection(read, unwalled_) != read;
  for (std::optional<HostRing>& ring : rings_) {
    if (ring) ring->move_to(tile.low - indent_);
  }
  probes_.clear();
  std::ranges::copy_if(job.probes, std::back_inserter(probes_),
                       [&](const OwnedProbe& probe) { return tile.contains(probe.point); });
  const std::int64_t rows_per_round =
      std::ssize(extent.tasks) * planes_ * (march_ == 0 ? tile.extent(1) : 1);

  const std::int64_t end = tile.high[march_] + extent.end_front;
  for (std::int64_t front = tile.low[march_] + extent.first_front; front < end; front += planes_) {
    next_planes_.clear();
    for (const int number : schedule_.loads()) {
      const std::optional<Margins>& margins = extent.values[number];
      if (!margins) continue;
      const PassSchedule::Value& value = schedule_.values()[number];
      const PassField& field = job.fields[value.variable];
      const Box<3> box = margins->around(tile);
      if (const HostRing* ring = ring_of(number))
        load(field, *ring, planes_of(box, front - value.lag));
      next_planes_.push_back(field.level0[0].part(planes_of(box, front + planes_ - value.lag)));
    }
    for (const int number : schedule_.loads()) {
      if (extent.values[number]) publish(job, number, front);
    }
    Prefetcher prefetcher(next_planes_, rows_per_round, tile.extent(2));

    for (std::size_t t = 0; t < extent.tasks.size(); ++t) {
      const std::optional<Margins>& margins = extent.tasks[t];
      if (!margins) continue;
      const Task& task = schedule_.tasks()[t];
      const Box<3> box =
          planes_of(intersection(margins->around(tile), task.domain), front - task.lag);
      if (box.empty()) continue;
      run_task(job, task, box, prefetcher);
      for (const int value : task.writes) publish(job, value, front);
    }
  }
  if (bypass_cache_) order_stores_past_cache();
}

}  // namespace sundog::detail::inline stencil
