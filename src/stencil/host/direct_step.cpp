// A single step on a CPU that reads and writes whole cells where they lie.

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include <sundog/view/detail/host_threads.hpp>

#include "grid/boxes.hpp"
#include "stencil/host/memory.hpp"
#include "stencil/host/sweeps.hpp"
#include "stencil/host/tiling.hpp"
#include "stencil/machine.hpp"
#include "stencil/step.hpp"

namespace sundog::detail::inline stencil {
namespace {

class DirectStep final : public SingleStep {
 public:
  DirectStep(const StencilLayout& layout, const StepArrays& arrays);

  void run(const Kernels& kernels, std::int64_t step) override;
  unsigned find_passed_along(const Kernels& kernels, std::int64_t step) override;
  std::string describe(const Kernels&) override {
    return concat("single steps, a direct CPU sweep",
                  buffered_columns_ > 0 ? " that writes past the cache" : "");
  }

 private:
  /// A box for one call of the CPU kernel.
  struct Task {
    HostSweep sweep;
    std::vector<PlaneCursor> cursors;  ///< the inputs', then the outputs'
  };

  HostSweep sweep_of(const Task& task, std::int64_t step) const;
  void plan_tasks(int threads);
  void plan_streaming(Index<3>& piece);
  void add_tasks(Box<3> box, int thread);
  void add_task(const Box<3>& box, int thread);

  const StencilLayout& layout_;
  std::vector<Cells> inputs_;
  std::vector<Cells> outputs_;  ///< only the owned cells; none, if the output is discarded
  bool in_place_ = false;
  int planned_threads_ = 0;
  std::vector<std::vector<Task>> tasks_;    ///< of each thread
  std::vector<Allocation> discarded_rows_;  ///< one for each thread
  std::vector<std::int64_t> output_bytes_;  ///< of a cell of each
  std::vector<Allocation> row_buffers_;  ///< one for each thread, if the outputs bypass the cache
  std::int64_t buffered_columns_ = 0;
  std::int64_t longest_row_ = 0;  ///< of a task
};

DirectStep::DirectStep(const StencilLayout& layout, const StepArrays& arrays)
    : layout_(layout), inputs_(arrays.inputs), outputs_(arrays.outputs) {
  for (std::size_t o = 0; o < outputs_.size(); ++o) {
    const bool kept = (arrays.discarded >> o & 1) == 0;
    outputs_[o] = outputs_[o].part(kept ? layout.outputs[o]->owned() : Box<3>());
    output_bytes_.push_back(layout.outputs[o]->cell_bytes());
    if (outputs_[o].box.empty()) continue;
    for (const Cells& input : inputs_)
      in_place_ |= outputs_[o].data == input.at(outputs_[o].box.low);
  }
}

HostSweep DirectStep::sweep_of(const Task& task, std::int64_t step) const {
  HostSweep sweep = task.sweep;
  sweep.step = step;
  sweep.inputs = task.cursors.data();
  sweep.outputs = sweep.inputs + inputs_.size();
  return sweep;
}

void DirectStep::run(const Kernels& kernels, std::int64_t step) {
  if (layout_.grid().owned().empty()) return;
  if (planned_threads_ != current_threads()) plan_tasks(current_threads());
  const MockDeviceScope mock(layout_.kind() == MemoryKind::mock);
  // Copies, so that a worker fetches one cache line of this thread's stack.
  fork(static_cast<int>(tasks_.size()),
       [this, step, kernel = kernels.host.step, functor = kernels.functor](int part, int parts) {
         for (std::size_t thread = part; thread < tasks_.size(); thread += parts) {
           for (const Task& task : tasks_[thread]) {
             HostSweep sweep = sweep_of(task, step);
             std::optional<RowStreamer> streamer;
             if (buffered_columns_ > 0) {
               streamer.emplace(sweep, layout_.rank(), output_bytes_, row_buffers_[thread].data());
             }
             kernel(functor, sweep);
           }
         }
       });
}

unsigned DirectStep::find_passed_along(const Kernels& kernels, std::int64_t step) {
  if (layout_.grid().owned().empty() || kernels.host.find_passed_along == nullptr) return 0;
  if (planned_threads_ != current_threads()) plan_tasks(current_threads());
  const MockDeviceScope mock(layout_.kind() == MemoryKind::mock);
  return kernels.host.find_passed_along(kernels.functor, sweep_of(tasks_.front().front(), step));
}

void DirectStep::plan_tasks(int threads) {
  const Box<3> main = layout_.grid().owned();
  const int march = march_axis(layout_.rank());
  planned_threads_ = threads;
  threads = static_cast<int>(
      std::clamp<std::int64_t>(main.size() / cells_worth_a_direct_thread, 1, threads));
  tasks_.assign(threads, {});
  discarded_rows_.assign(threads, {});

  // The planes that are read more than once must stay in the cache until their last use.
  std::int64_t bytes_per_cell = 0;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    bytes_per_cell += std::int64_t{2 * layout_.radii[i] + 2} * layout_.inputs[i]->cell_bytes();
  }
  const CacheSizes caches = cache_sizes();
  const std::int64_t room =
      layout_.rank() == 3 && caches.cramps_planes() ? 1200 << 10 : caches.level2 * 2 / 5;
  Index<3> piece = leading_piece(main, room / bytes_per_cell);
  piece[march] = main.extent(march);
  plan_streaming(piece);
  longest_row_ = piece[2];

  // Each thread gets a slab, cut from the slowest axis that has enough to go round.
  int cut = 3 - layout_.rank();
  while (cut < 2 && main.extent(cut) < threads) ++cut;
  for (int thread = 0; thread < threads; ++thread) {
    Box<3> share = main;
    share.low[cut] += share_start(main.extent(cut), thread, threads);
    share.high[cut] = main.low[cut] + share_start(main.extent(cut), thread + 1, threads);
    for (const Box<3>& box : tiles(share, piece)) add_tasks(box, thread);
  }
}

/// Outputs that no cache will keep are written past the caches, which saves reading them first.
/// That costs a copy, and so pays only where enough cores are at work to use up the bandwidth.
void DirectStep::plan_streaming(Index<3>& piece) {
  row_buffers_.clear();
  buffered_columns_ = 0;
  const Box<3> main = layout_.grid().owned();
  const std::int64_t cell_bytes = std::reduce(output_bytes_.begin(), output_bytes_.end());
  constexpr std::int64_t shortest_row_bytes = 1024;  // a row's ragged ends go through the cache
  if (layout_.rank() == 1 || in_place_ ||
      cores_at_work(layout_.team(), planned_threads_) < cores_that_fill_memory ||
      !outgrows_caches(2 * cell_bytes * main.size(), planned_threads_) ||
      main.extent(2) * std::ranges::min(output_bytes_) < shortest_row_bytes) {
    return;
  }
  constexpr std::int64_t longest_row_bytes = 16 << 10;
  const std::int64_t columns = std::min(piece[2], divide_up(longest_row_bytes, cell_bytes));
  piece[2] = round_up(divide_up(main.extent(2), divide_up(main.extent(2), columns)), 64);
  buffered_columns_ = piece[2];
  for (std::size_t thread = 0; thread < tasks_.size(); ++thread) {
    row_buffers_.emplace_back(MemoryKind::host,
                              2 * RowStreamer::pitch_for(piece[2] + 1, cell_bytes),
                              "a stencil's rows", Initial::uninitialized);
  }
}

/// A box of the grid's cells, and then its end rows and planes, which each output either owns or
/// doesn't. The kernel does an end column with its row, while that is in the cache.
void DirectStep::add_tasks(Box<3> box, int thread) {
  const Box<3> main = layout_.grid().owned();
  Index<3> high = box.high;
  for (int axis = 0; axis < 3; ++axis) {
    if (high[axis] == main.high[axis]) high[axis] = layout_.computed().high[axis];
  }
  box.high[2] = high[2];
  for (int ends = 0; ends < 4; ++ends) {
    Box<3> part = box;
    for (int axis = 0; axis < 2; ++axis) {
      if ((ends >> axis & 1) == 0) continue;
      part.low[axis] = box.high[axis];
      part.high[axis] = high[axis];
    }
    if (!part.empty()) add_task(part, thread);
  }
}

void DirectStep::add_task(const Box<3>& box, int thread) {
  const int rank = layout_.rank();
  const Box<3> main = layout_.grid().owned();
  Task task{sweep_over(box, layout_.end_points(), main.low[2])};
  task.sweep.in_place = in_place_;
  if (box.high[2] > main.high[2]) split_off_end_column(task.sweep);
  for (int i = 0; i < std::ssize(inputs_); ++i) {
    task.cursors.push_back(
        cursor_at(inputs_[i], box.low, rank, layout_.radius(i)[march_axis(rank)]));
  }
  for (std::size_t o = 0; o < outputs_.size(); ++o) {
    if (outputs_[o].box.high[2] < box.high[2]) task.sweep.lacking_outputs |= FieldSet{1} << o;
    if (outputs_[o].box.contains(box.low)) {
      task.cursors.push_back(cursor_at(outputs_[o], box.low, rank));
      continue;
    }
    Allocation& row = discarded_rows_[thread];
    if (row.data() == nullptr) {
      row = Allocation(MemoryKind::host, longest_row_ * std::ranges::max(output_bytes_),
                       "a stencil's row");
    }
    task.cursors.push_back({row.data(), 0, 0, nullptr, 0});
  }
  tasks_[thread].push_back(std::move(task));
}

}  // namespace

std::unique_ptr<SingleStep> make_direct_host_step(const StencilLayout& layout,
                                                  const StepArrays& arrays) {
  return std::make_unique<DirectStep>(layout, arrays);
}

}  // namespace sundog::detail::inline stencil
