#pragma once

#include "bench/loops/table.hpp"

namespace sundog::bench::loops {

void measure_gpu(Table& table, bool quick);

/// A device-to-device copy that reads and writes `bytes` in all.
Contender copy_ceiling(double bytes);

}  // namespace sundog::bench::loops
