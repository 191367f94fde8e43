#pragma once

#include <vector>

#include "bench/suite.hpp"

namespace sundog::bench {

/// `iterate` and `apply` beside a vectorised OpenMP sweep, or beside a GPU's copy of the same
/// bytes.
std::vector<Row> run_stencil(const Options& options);

std::vector<Row> run_stencil_on_gpu(const Options& options);

}  // namespace sundog::bench
