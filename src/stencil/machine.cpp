#include "stencil/machine.hpp"

#include <unistd.h>

#include <sundog/exec/spaces.hpp>

#if SUNDOG_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace sundog::detail {

CacheSizes cache_sizes() {
  const auto size = [](int name, std::int64_t usual) {
    const std::int64_t bytes = sysconf(name);
    return bytes > 0 ? bytes : usual;
  };
  static const CacheSizes sizes{size(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
                                size(_SC_LEVEL2_CACHE_SIZE, 1 << 20)};
  return sizes;
}

GpuSizes gpu_sizes() {
  GpuSizes sizes;
#if SUNDOG_HAS_CUDA
  const int device = Cuda{}.device();
  check_cuda(cudaDeviceGetAttribute(&sizes.multiprocessors, cudaDevAttrMultiProcessorCount, device),
             "asking for the GPU's size");
  check_cuda(
      cudaDeviceGetAttribute(&sizes.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
      "asking for the GPU's shared memory");
#endif
  return sizes;
}

}  // namespace sundog::detail
