#pragma once

#include <algorithm>
#include <cstdint>

namespace sundog::detail::inline stencil {

struct CacheSizes {
  // The data caches that one core has to itself.
  std::int64_t level1;
  std::int64_t level2;
  /// The third, if only `cores_of_a_complex` share it, and it is almost as fast as the second. On
  /// other processors a core reads it little faster than memory, and this is 0.
  std::int64_t near_level3;
  /// The third of those other processors, whose bandwidth still grows with the cores; else 0.
  std::int64_t far_level3;

  static constexpr int cores_of_a_complex = 8;

  /// Whether a band of 3D planes that fits the second cache would be mostly margin. A core's share
  /// of the third cache then serves better.
  bool cramps_planes() const { return level2 <= 512 << 10; }
  /// The bytes of that cache that a core's rings may fill. Other programs want some.
  std::int64_t level3_share() const { return near_level3 / cores_of_a_complex * 3 / 4; }
};

CacheSizes cache_sizes();

/// About how many cores it takes to use up a memory system's bandwidth.
inline constexpr int cores_that_fill_memory = 8;

/// Whether a step that touches this many bytes leaves none of them in a cache for the next.
inline bool outgrows_caches(std::int64_t bytes, int threads) {
  return bytes > 8 * cache_sizes().level2 * threads;
}

struct GpuSizes {
  int multiprocessors = 0;
  int shared_bytes = 0;  ///< the most that a block may ask for
};

/// Those of the current instance's GPU.
GpuSizes gpu_sizes();

/// The planes of one block's march, where `abreast` blocks share a plane and `wave` run together.
/// Marches are long enough that warming up costs little, short enough that neighbours stay in step
/// and find their margins in the cache, and as many as fill whole waves.
int march_length(std::int64_t planes, int longest, std::int64_t abreast, std::int64_t wave);

}  // namespace sundog::detail::inline stencil
