#pragma once

#include "bench/suite.hpp"

namespace sundog::bench {

/// Sums of floats from 8 B to 64 MiB, in symmetric and in ordinary buffers: `automatic` beside
/// MPI_Allreduce or NCCL, where the PEs are processes, and beside the fastest named algorithm.
std::vector<Row> run_allreduce(const Options& options);

}  // namespace sundog::bench
