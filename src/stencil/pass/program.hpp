#pragma once

#include <array>
#include <optional>
#include <vector>

#include "stencil/layout.hpp"

// What one step of a pass does, in terms of numbered *variables*: fields and Temporaries.
namespace sundog::detail::inline stencil {

/// By axis and side: the number of the kernels whose function replaces a wall's own rule.
using WallFunctions = std::array<std::array<std::optional<int>, 2>, 3>;

struct PassStage {
  const StencilLayout* layout = nullptr;  ///< null if the two outputs only trade their values
  std::vector<int> outputs;
  std::vector<int> inputs;
  std::vector<WallFunctions> walls;  ///< of each input
  std::optional<Box<3>> region;      ///< outside it the outputs keep their values
  int kernels = 0;
  FusedUpdate fused;  ///< on a GPU
};

/// Whether a stage reads a variable at any other cell than the one that it computes.
bool reads_around(const PassStage& stage, int variable);

struct PassVariable {
  const FieldCore* field = nullptr;
  bool has_values = true;  ///< when a step begins
  bool is_kept = true;     ///< what the pass gives it must reach memory
  /// Whether it is read or written where it lies. Only a single step, whose arrays hold their
  /// ghosts, can do that.
  bool stays_in_memory = false;
  std::optional<int> stored_over;  ///< the variable whose array it is stored in, if any
};

struct PassProgram {
  std::vector<PassVariable> variables;
  std::vector<PassStage> stages;
  /// Whether a step's change may be measured, so that no stage may overwrite what it reads.
  bool is_measured = false;
  bool writes_in_place = false;  ///< an array that is read where it lies is an output too
  bool goes_by_slabs = false;    ///< on a GPU: the schedule is then that of one leg
};

/// The one stage of iterate, whose variables are its inputs.
PassProgram program_of_iterate(const StencilLayout& layout);

}  // namespace sundog::detail::inline stencil
