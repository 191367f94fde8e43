#pragma once

#include <vector>

#include "bench/suite.hpp"

namespace sundog::bench {

/// Plainly written loops and reductions, beside hand-written code and Kokkos.
std::vector<Row> run_loops(const Options& options);

}  // namespace sundog::bench
