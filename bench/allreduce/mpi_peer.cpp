#include "bench/allreduce/peers.hpp"

#include <sundog/core/macros.hpp>

#if SUNDOG_HAS_MPI
#include <mpi.h>
#endif

namespace sundog::bench {

std::optional<Summer> mpi_summer([[maybe_unused]] const Team& team, [[maybe_unused]] float* input,
                                 [[maybe_unused]] float* output) {
#if SUNDOG_HAS_MPI
  int started = 0;
  int processes = 0;
  MPI_Initialized(&started);
  if (started != 0) MPI_Comm_size(MPI_COMM_WORLD, &processes);
  if (processes == team.size()) {
    return Summer{"MPI_Allreduce", input, output, [=](std::int64_t count) {
                    MPI_Allreduce(input, output, static_cast<int>(count), MPI_FLOAT, MPI_SUM,
                                  MPI_COMM_WORLD);
                  }};
  }
#endif
  return std::nullopt;
}

}  // namespace sundog::bench
