#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stencil/layout.hpp"

namespace sundog::detail::inline stencil {

/// An array for each of a layout's inputs and outputs. The inputs hold their ghosts.
struct StepArrays {
  std::vector<Cells> inputs;
  std::vector<Cells> outputs;
  FieldSet discarded = 0;  ///< outputs that are computed but not stored
  /// If not empty, the outputs are the states themselves. On a GPU these spare arrays of their
  /// shape hold the edges of each tile until its neighbours have read the old values.
  std::vector<Cells> edges;
};

/// One step from some arrays into others. Nothing here is collective.
class SingleStep {
 public:
  SingleStep() = default;
  SingleStep(const SingleStep&) = delete;
  SingleStep& operator=(const SingleStep&) = delete;
  virtual ~SingleStep() = default;

  virtual void run(const Kernels& kernels, std::int64_t step) = 0;
  /// For the runs to come on a GPU: see StepLaunch.
  virtual void set_cancelled(const bool* /*flag*/) {}
  /// A bit for each of the kernels' candidates that is certainly passed along. The inputs and their
  /// ghosts must be ready for that step.
  virtual unsigned find_passed_along(const Kernels& kernels, std::int64_t step) = 0;
  /// How the step runs, for the log.
  virtual std::string describe(const Kernels& kernels) = 0;
};

// The layout must outlive the step.
std::unique_ptr<SingleStep> make_direct_host_step(const StencilLayout& layout,
                                                  const StepArrays& arrays);
std::unique_ptr<SingleStep> make_staged_host_step(const StencilLayout& layout,
                                                  const StepArrays& arrays);
std::unique_ptr<SingleStep> make_gpu_step(const StencilLayout& layout, const StepArrays& arrays);

inline std::unique_ptr<SingleStep> make_step(const StencilLayout& layout,
                                             const StepArrays& arrays) {
  if (layout.on_gpu()) return make_gpu_step(layout, arrays);
  return layout.all_whole() && arrays.edges.empty() ? make_direct_host_step(layout, arrays)
                                                    : make_staged_host_step(layout, arrays);
}

// Whether a step of iterate can be taken in place, and is then faster than a step and a copy.
bool host_steps_in_place(const StencilLayout& layout);
bool gpu_steps_in_place(const StencilLayout& layout, const GpuKernels& kernels);

/// Throws an Error that starts with `name` if the update certainly reads outside its shape.
void check_gpu_update(std::string_view name, const StencilCall& stencil);
/// Whether the current stream is recording a graph, and so can't be waited for.
bool gpu_stream_is_capturing();

}  // namespace sundog::detail::inline stencil
