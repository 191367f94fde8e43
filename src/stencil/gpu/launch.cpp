#include "stencil/gpu/launch.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <sundog/exec/detail/early_launch.cuh>
#include <sundog/exec/spaces.hpp>

#include "stencil/step.hpp"
#include "view/gpu.hpp"

namespace sundog::detail::inline stencil {

GpuKernel::GpuKernel(const void* kernel) : kernel_(kernel) {
  constexpr auto what = "loading a stencil's kernel";
  thread_local std::map<std::pair<const void*, int>, Facts> known;
  const int device = Cuda{}.device();
  if (const auto found = known.find({kernel, device}); found != known.end()) {
    facts_ = found->second;
    return;
  }
  gpu::use_device(device);
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), what);
  facts_ = {static_cast<int>(attributes.sharedSizeBytes), attributes.ptxVersion >= 90};
  // Always the device's limit, since PEs that are threads share this setting.
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  gpu::shared_bytes(device) - facts_.static_shared_bytes),
             what);
  known.emplace(std::pair(kernel, device), facts_);
}

int GpuKernel::blocks_at_once(int threads, int shared_bytes) const {
  int blocks = 0;
  gpu::use_device(Cuda{}.device());
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_, threads, shared_bytes),
             "launching a stencil");
  return blocks;
}

void GpuKernel::launch(const BlockShape& shape, std::initializer_list<const void*> arguments,
                       Start start) const {
  launch_early(kernel_,
               {static_cast<unsigned>(shape.blocks), dim3(shape.lanes, shape.rows),
                static_cast<std::size_t>(shape.shared_bytes)},
               Cuda{}.stream(), start == Start::early && facts_.can_start_early,
               "launching a stencil", const_cast<void**>(arguments.begin()));
}

bool gpu_stream_is_capturing() {
  cudaStreamCaptureStatus status{};
  check_cuda(cudaStreamIsCapturing(Cuda{}.stream(), &status), "timing a stencil");
  return status != cudaStreamCaptureStatusNone;
}

}  // namespace sundog::detail::inline stencil
