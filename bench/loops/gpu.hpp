#pragma once

#include <sundog/pe/team.hpp>

#include "bench/loops/table.hpp"

namespace sundog::bench::loops {

void measure_gpu(const Team& team, Table& table, bool quick);

/// A device-to-device copy that reads and writes `bytes` in all.
Contender copy_ceiling(double bytes);

}  // namespace sundog::bench::loops
