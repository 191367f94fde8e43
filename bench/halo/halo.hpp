#pragma once

#include <vector>

#include "bench/suite.hpp"

namespace sundog::bench {

/// Halo exchanges beside hand-written ones: by MPI under a launcher, else by puts and a barrier.
std::vector<Row> run_halo(const Options& options);

}  // namespace sundog::bench
