#include "stencil/machine.hpp"

#include <unistd.h>

#include <algorithm>

#include <sundog/core/detail/rounding.hpp>
#include <sundog/exec/spaces.hpp>

#include "view/gpu.hpp"

namespace sundog::detail::inline stencil {

namespace {

std::int64_t near_level3_bytes() {
#ifdef __x86_64__
  // Some versions of glibc add up the caches of all complexes.
  if (__builtin_cpu_is("amd"))
    return std::clamp<std::int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), 0, 32 << 20);
#endif
  return 0;
}

}  // namespace

CacheSizes cache_sizes() {
  const auto size = [](int name, std::int64_t usual) {
    const std::int64_t bytes = sysconf(name);
    return bytes > 0 ? bytes : usual;
  };
  static const CacheSizes sizes{size(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
                                size(_SC_LEVEL2_CACHE_SIZE, 1 << 20), near_level3_bytes()};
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
