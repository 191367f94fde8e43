#include "cli/device.hpp"

#include <sundog/core.hpp>

#if SUNDOG_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace sundog::cli {

bool uses_gpu(Device device) {
  if (device == Device::cpu) return false;
  int count = 0;
#if SUNDOG_HAS_CUDA
  if (cudaGetDeviceCount(&count) != cudaSuccess) count = 0;
#endif
  if (count == 0 && device == Device::gpu) {
    detail::refuse("--device gpu: ",
                   SUNDOG_HAS_CUDA ? "no GPU was found" : "this sundog was built without CUDA");
  }
  return count > 0;
}

}  // namespace sundog::cli
