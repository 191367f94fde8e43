#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <sundog/stencil/detail/point_jobs.hpp>
#include <sundog/stencil/detail/stencil_call.hpp>

// A list of stages without templates. A stage owns all that it refers to.
namespace sundog::detail::inline stencil {

/// The fields of a stage, and how it reads them.
struct StageStencil {
  std::vector<Owner> outputs;
  std::vector<Owner> inputs;
  std::vector<int> radii;
  bool corners = false;
  Sides<int> most_read;
  std::vector<CellForm> output_forms;
  std::vector<CellForm> input_forms;
};

struct UpdateStage {
  StageStencil stencil;
  Kernels kernels;
  std::optional<Box<3>> region;
  std::function<void(const PointJob&)> run_region;
};

struct ReductionStage {
  StageStencil stencil;  ///< its one output is its first input, whose points it covers
  std::string operation;
  std::optional<std::int64_t> record_length;
  /// Collective. The last argument counts the call's steps.
  std::function<void(const PointJob&, const Team&, const Call&, std::int64_t)> run;
};

struct OnceStage {
  std::function<bool(std::int64_t step)> run;  ///< false ends the call
  /// Stands in for `run` on a GPU. It doesn't wait, and has the GPU set both flags to whether the
  /// call ends.
  std::function<void(std::int64_t step, std::array<bool*, 2> ends)> enqueue;
};

struct SwapStage {
  Owner a;
  Owner b;
};

struct WallStage {
  Owner field;
  int axis;  ///< of the field's own rank
  int side;
  Kernels kernels;
  std::function<void(const WallJob&)> run;
};

struct Stage {
  using Action = std::variant<UpdateStage, ReductionStage, OnceStage, SwapStage, WallStage>;

  Action action;
  std::shared_ptr<const void> functor;  ///< keeps alive what the kernels refer to
  std::string place;                    ///< in the user's source
  std::string signature;                ///< what PEs must agree on
};

using SharedStage = std::shared_ptr<const Stage>;
using StageSpan = std::span<const SharedStage>;

/// Not collective. Throws an Error if the description is inconsistent or exceeds a limit.
SharedStage make_stage(Stage::Action action, std::shared_ptr<const void> functor, SourceLine where);

/// Lets those of the stages be fused on a GPU whose updates `kernel` was compiled for. It names
/// these, in its own order, by their kernels for a direct step.
void give_fused_kernel(std::span<SharedStage> stages, const void* kernel,
                       std::span<const void* const> direct_steps);

/// Collective.
IterateResult run_stages(StageSpan stages, std::int64_t steps, const IterateOptions& options,
                         SourceLine where);

}  // namespace sundog::detail::inline stencil
