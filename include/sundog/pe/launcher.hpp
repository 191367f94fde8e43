#pragma once

#include <exception>
#include <optional>
#include <string_view>

namespace sundog {

/// What mpirun, srun or a relative of theirs has told this process.
struct Launcher {
  std::string_view name;  ///< such as "Open MPI" or "Slurm"
  /// How many processes it started. Hydra's port mode, PALS, ALPS and PMIx don't say, and this is
  /// then the fewest that there can be.
  int processes = 1;
  int rank = 0;  ///< of this process among them
};

/// Nothing if this process was started alone, so that sd::run makes threads its PEs. It reads the
/// environment, where SUNDOG_LAUNCHER overrides the guess, and doesn't start MPI. Throws an
/// InputError if a variable has a bad value.
std::optional<Launcher> launcher();

/// Flushes standard output, prints "sundog: <message>" on standard error, and returns the status to
/// exit with: 2 for an InputError, else 1. An error that sd::run threw in all processes of a job is
/// printed by at least one, and mostly by no more. An uncaught sd::Error ends the program this way.
int report_error(const std::exception& error);

}  // namespace sundog
