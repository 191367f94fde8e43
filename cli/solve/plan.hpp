#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/solve/arguments.hpp"
#include "cli/solve/checkpoint.hpp"

namespace sundog::cli {

/// A run, with every flag checked and every default filled in. An interval of 0 is never.
struct Plan {
  Problem problem;
  Goal goal;
  Position start;
  std::optional<std::string> resume;  ///< the checkpoint to load
  std::vector<std::int64_t> pe_grid;  ///< empty to let the Grid choose
  std::optional<ColourRange> range;
  std::int64_t report_every = 0;
  std::int64_t frame_every = 0;
  std::int64_t checkpoint_every = 0;
};

/// The PEs that the flags ask for, or 0.
int requested_pes(const SolveArguments& arguments);

/// Reads the headers of the files to be loaded. What can't be run on `pes` PEs is an InputError.
Plan make_plan(const SolveArguments& arguments, int pes);

/// An InputError unless every file that the run will write can be written. Makes the frames'
/// folder.
void prepare_outputs(const SolveArguments& arguments);

std::string frame_path(const SolveArguments& arguments, std::int64_t step);

}  // namespace sundog::cli
