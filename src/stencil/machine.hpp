#pragma once

#include <cstdint>

namespace sundog::detail {

/// The data caches that one core has to itself.
struct CacheSizes {
  std::int64_t level1;
  std::int64_t level2;
};

CacheSizes cache_sizes();

struct GpuSizes {
  int multiprocessors = 0;
  int shared_bytes = 0;  ///< the most that a block may ask for
};

/// Those of the current instance's GPU.
GpuSizes gpu_sizes();

}  // namespace sundog::detail
