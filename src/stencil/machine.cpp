#include "stencil/machine.hpp"

#include <unistd.h>

#include <algorithm>

#include <sundog/core/detail/rounding.hpp>
#include <sundog/exec/spaces.hpp>

#include "view/gpu.hpp"

namespace sundog::detail::inline stencil {

namespace {

bool has_core_complexes() {
#ifdef __x86_64__
  return __builtin_cpu_is("amd") != 0;
#else
  return false;
#endif
}

}  // namespace

CacheSizes cache_sizes() {
  const auto size = [](int name, std::int64_t usual) {
    const std::int64_t bytes = sysconf(name);
    return bytes > 0 ? bytes : usual;
  };
  static const std::int64_t level3 = size(_SC_LEVEL3_CACHE_SIZE, 0);
  static const CacheSizes sizes{
      .level1 = size(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
      .level2 = size(_SC_LEVEL2_CACHE_SIZE, 1 << 20),
      // Some versions of glibc add up the caches of all complexes.
      .near_level3 = has_core_complexes() ? std::min<std::int64_t>(level3, 32 << 20) : 0,
      .far_level3 = has_core_complexes() ? 0 : level3};
  return sizes;
}

GpuSizes gpu_sizes() {
  const int device = Cuda{}.device();
  return {.multiprocessors = gpu::multiprocessors(device),
          .shared_bytes = gpu::shared_bytes(device)};
}

int march_length(std::int64_t planes, int longest, std::int64_t abreast, std::int64_t wave) {
  const std::int64_t waves = divide_up(abreast * divide_up(planes, longest), wave);
  return static_cast<int>(divide_up(planes, std::max<std::int64_t>(1, waves * wave / abreast)));
}

}  // namespace sundog::detail::inline stencil
