#include "view/gpu.hpp"

#include <cuda_runtime_api.h>

#include <sundog/core/error.hpp>

namespace sundog::detail {

void check_cuda(int status, std::string_view what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed too
  fail(what, ": ", cudaGetErrorString(static_cast<cudaError_t>(status)));
}

int gpu_count() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

namespace gpu {

int current_device() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "no GPU can be used");
  return device;
}

void use_device(int device) {
  if (device == current_device()) return;
  check_cuda(cudaSetDevice(device), concat("GPU ", device, " can't be used"));
}

int resident_threads(int device) {
  const auto attribute = [device](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, device), "asking for the GPU's size");
    return value;
  };
  return attribute(cudaDevAttrMultiProcessorCount) *
         attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
}

Stream create_stream() {
  Stream stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a CUDA stream");
  return stream;
}

// After `main` the runtime may be gone, and has then freed everything itself.
void destroy_stream(Stream stream) noexcept { cudaStreamDestroy(stream); }

void synchronize(Stream stream) { check_cuda(cudaStreamSynchronize(stream), "fence"); }

void* allocate(MemoryKind kind, std::size_t bytes) {
  void* block = nullptr;
  const cudaError_t status = kind == MemoryKind::cuda ? cudaMalloc(&block, bytes)
                             : kind == MemoryKind::managed
                                 ? cudaMallocManaged(&block, bytes)
                                 : cudaHostAlloc(&block, bytes, cudaHostAllocPortable);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check_cuda(status, concat("allocating ", bytes, " bytes in ", space_name(kind)));
  return block;
}

void free(MemoryKind kind, void* block) noexcept {
  kind == MemoryKind::pinned ? cudaFreeHost(block) : cudaFree(block);
}

void zero(void* block, std::size_t bytes, Stream stream) {
  check_cuda(cudaMemsetAsync(block, 0, bytes, stream), "zeroing GPU memory");
}

void copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying GPU memory");
}

}  // namespace gpu
}  // namespace sundog::detail
