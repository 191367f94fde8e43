#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <sundog/io/picture.hpp>

#include "cli/solve/problem.hpp"

// A checkpoint is a .npy file of the state, with one line of JSON after the data. docs/tool.md has
// the format. Every release must open those of all earlier ones.
namespace sundog::cli {

/// When a run stops.
struct Goal {
  std::int64_t steps = 0;  ///< in all, counted from the start of the first run
  std::optional<double> tolerance;
  std::int64_t check_every = 100;
};

/// How far a run has come.
struct Position {
  std::int64_t step = 0;
  std::optional<double> norm;  ///< of the last step, if it was measured
  std::optional<ColourRange> frame_range;
};

struct Checkpoint {
  Problem problem;
  Goal goal;
  Position position;
};

/// The note that makes a saved state a checkpoint.
std::string checkpoint_note(const Checkpoint& checkpoint);

/// An InputError if the file is no checkpoint, is damaged, or has a later version of the format.
Checkpoint read_checkpoint(const std::string& path);

}  // namespace sundog::cli
