// Deals the tiles of a CPU's pass, or of a staged single step, to threads.

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include <sundog/pe/detail/peers.hpp>
#include <sundog/view/detail/host_threads.hpp>

#include "grid/boxes.hpp"
#include "stencil/host/tile.hpp"
#include "stencil/step.hpp"

namespace sundog::detail::inline stencil {
namespace {

class HostEngine final : public PassEngine {
 public:
  /// A single step has its ghosts before it starts.
  HostEngine(PassSchedule schedule, const PassFields& sides, bool has_ghosts)
      : schedule_(std::move(schedule)), sides_(sides), has_ghosts_(has_ghosts) {
    plan(current_threads());
  }

  void set_probes(std::span<const OwnedProbe> probes) override { probes_ = probes; }

  void run_interior(PassKernels kernels, const Pass& pass) override {
    if (std::ssize(workers_) != current_threads()) plan(current_threads());
    if (edges_) edges_->begin_pass();
    run(kernels, pass, interior_);
  }
  void run_rim(PassKernels kernels, const Pass& pass) override { run(kernels, pass, rim_); }

  std::vector<double> take_rough_changes() override {
    std::vector<double> sums(schedule_.depth());
    for (std::optional<HostTile>& worker : workers_) {
      for (int step = 0; worker && step < schedule_.depth(); ++step)
        sums[step] += std::exchange(worker->changes()[step], 0);
    }
    return sums;
  }

  std::string describe() const override {
    return concat("CPU tiles of ", to_string(tiling_.tile, schedule_.rank()),
                  " in rings of planes");
  }

 private:
  void plan(int threads) {
    workers_.clear();
    workers_.resize(threads);
    shares_ = std::vector<Share>(threads);
    interior_.clear();
    rim_.clear();
    edges_.reset();
    const Box<3> block = schedule_.block();
    if (block.empty()) return;
    tiling_ = choose_tiling(schedule_, threads);

    // Computing the interior while the ghosts travel needs a second fork of the threads, which pays
    // only if a peer is on another node.
    const bool overlaps =
        !has_ghosts_ && !all_mapped(schedule_.grid().team(), working_kind(schedule_.kind()));
    Index<3> extents = tiling_.tile;
    const int march = march_axis(schedule_.rank());
    if (overlaps) extents[march] = std::min(extents[march], divide_up(block.extent(march), 4));
    for (const Box<3>& tile : tiles(block, extents)) {
      const Box<3> read = schedule_.margins().around(tile);
      const bool needs_ghosts = intersection(read, schedule_.grid().owned()) != read;
      (overlaps && !needs_ghosts ? interior_ : rim_).push_back(tile);
    }
    for (int v = 0; v < std::ssize(schedule_.program().variables) && !edges_; ++v) {
      if (schedule_.stores_in_place(v)) edges_.emplace(schedule_, extents, tiling_.bypass_in_place);
    }
  }

  void run(PassKernels kernels, const Pass& pass, const std::vector<Box<3>>& boxes) {
    if (boxes.empty()) return;
    const MockDeviceScope mock(schedule_.kind() == MemoryKind::mock);
    const TileJob job{pass, kernels, sides_[pass.side], probes_};
    const int threads = static_cast<int>(std::min(workers_.size(), boxes.size()));
    const std::int64_t count = std::ssize(boxes);
    for (int part = 0; part < threads; ++part)
      shares_[part].next = share_start(count, part, threads);
    fork(threads, [&](int part, int) {
      // Made by its own thread, so that the rings lie in that thread's NUMA domain.
      std::optional<HostTile>& worker = workers_[part];
      if (!worker) worker.emplace(schedule_, tiling_);
      // Work stealing: a thread starts on the same tiles in every pass, since its caches and its
      // NUMA domain hold their cells, and then takes what is left of the other threads' shares.
      for (int helped = 0; helped < threads; ++helped) {
        const int owner = (part + helped) % threads;
        const std::int64_t end = share_start(count, owner + 1, threads);
        std::atomic<std::int64_t>& next = shares_[owner].next;
        while (next < end) {  // a load first, so that a finished share's cache line stays shared
          const std::int64_t i = next++;
          if (i >= end) break;
          worker->advance(job, boxes[i], edges_ ? &edges_->open(boxes[i], job.fields) : nullptr);
          if (edges_) edges_->close(boxes[i], job.fields);
        }
      }
    });
  }

  /// The tiles that are dealt to one thread.
  struct alignas(128) Share {
    std::atomic<std::int64_t> next;
  };

  PassSchedule schedule_;
  const PassFields& sides_;
  bool has_ghosts_;
  HostTiling tiling_;
  std::optional<TileEdges> edges_;
  std::vector<Box<3>> interior_;
  std::vector<Box<3>> rim_;
  std::vector<std::optional<HostTile>> workers_;
  std::vector<Share> shares_;
  std::span<const OwnedProbe> probes_;
};

/// The variables of a single step are its inputs, and then its outputs. It needs rings only for the
/// fields whose cells change their form, or that it updates in place.
PassProgram program_of_step(const StencilLayout& layout, const StepArrays& arrays) {
  PassProgram program{.stages = {{.layout = &layout}}};
  PassStage& stage = program.stages.front();
  const auto add = [&](std::vector<int>& role, const FieldCore* field, bool stays_in_memory) {
    role.push_back(static_cast<int>(program.variables.size()));
    program.variables.push_back({.field = field, .stays_in_memory = stays_in_memory});
  };
  const Box<3> block = layout.computed();
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    const bool stays = layout.input_forms[i].is_whole() && i >= arrays.edges.size();
    add(stage.inputs, layout.inputs[i], stays);
    // A field that is named twice is split once.
    const auto first = std::ranges::find(layout.inputs, layout.inputs[i]) - layout.inputs.begin();
    if (!stays && layout.input_forms[first] == layout.input_forms[i])
      stage.inputs.back() = static_cast<int>(first);
    for (const Cells& output : arrays.outputs) {
      program.writes_in_place |=
          stays && !block.empty() && output.at(block.low) == arrays.inputs[i].at(block.low);
    }
  }
  for (std::size_t o = 0; o < layout.outputs.size(); ++o) {
    add(stage.outputs, layout.outputs[o],
        layout.output_forms[o].is_whole() && arrays.edges.empty() &&
            !layout.overruns(*layout.outputs[o]));
    if (!arrays.edges.empty()) program.variables.back().stored_over = static_cast<int>(o);
  }
  stage.walls.resize(stage.inputs.size());
  return program;
}

std::vector<PassField> fields_of_step(const StencilLayout& layout, const StepArrays& arrays) {
  std::vector<PassField> fields;
  fields.reserve(arrays.inputs.size() + arrays.outputs.size());
  for (std::size_t i = 0; i < arrays.inputs.size(); ++i)
    fields.push_back({.level0 = {arrays.inputs[i]}, .cell = layout.inputs[i]->cell()});
  for (std::size_t o = 0; o < arrays.outputs.size(); ++o) {
    const FieldCore& field = *layout.outputs[o];
    fields.push_back({.output = arrays.outputs[o].part(field.owned()), .cell = field.cell()});
  }
  return fields;
}

/// A single step as a pass of depth 1.
class StagedStep final : public SingleStep {
 public:
  StagedStep(const StencilLayout& layout, const StepArrays& arrays)
      : fields_{fields_of_step(layout, arrays)},
        engine_({program_of_step(layout, arrays), 1}, fields_, true),
        in_place_(!arrays.edges.empty()) {}

  void run(const Kernels& kernels, std::int64_t step) override {
    const Pass pass{.depth = 1, .step = step};
    engine_.run_interior({&kernels, 1}, pass);
    engine_.run_rim({&kernels, 1}, pass);
  }

  /// Staging copies every cell anyway, so little would be gained.
  unsigned find_passed_along(const Kernels&, std::int64_t) override { return 0; }

  std::string describe(const Kernels&) override {
    return concat(in_place_ ? "single steps in place, " : "single steps, ", engine_.describe());
  }

 private:
  PassFields fields_;
  HostEngine engine_;
  bool in_place_;
};

}  // namespace

std::unique_ptr<SingleStep> make_staged_host_step(const StencilLayout& layout,
                                                  const StepArrays& arrays) {
  return std::make_unique<StagedStep>(layout, arrays);
}

std::unique_ptr<PassEngine> make_host_engine(PassSchedule schedule, const PassFields& fields) {
  return std::make_unique<HostEngine>(std::move(schedule), fields, false);
}

}  // namespace sundog::detail::inline stencil
