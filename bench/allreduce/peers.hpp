#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <sundog/pe/team.hpp>

namespace sundog::bench {

/// Two buffers, and one way to sum every PE's first into every PE's second.
struct Summer {
  std::string name;
  float* input;
  float* output;
  std::function<void(std::int64_t count)> sum;
};

/// MPI_Allreduce on these buffers, if the team is MPI's world.
std::optional<Summer> mpi_summer(const Team& team, float* input, float* output);

/// Collective. NCCL on the PE's stream, if it was found and can serve this team. Given null
/// buffers, it allocates its own for `capacity` floats, and registers them as symmetric windows.
std::optional<Summer> nccl_summer(const Team& team, float* input, float* output,
                                  std::int64_t capacity);

}  // namespace sundog::bench
