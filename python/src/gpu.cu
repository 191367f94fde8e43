#include "gpu.hpp"

#include <cuda_runtime.h>

#include "reduce_loops.hpp"

namespace sundog::detail::python {

Reduced reduce_on_gpu(const ReductionJob& job, const Team& team, const Call& call) {
  return reduce_on<Cuda>(job, team, call);
}

int gpu_architecture() {
  const auto attribute = [](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, Cuda{}.device()), "asking about the GPU");
    return value;
  };
  return 10 * attribute(cudaDevAttrComputeCapabilityMajor) +
         attribute(cudaDevAttrComputeCapabilityMinor);
}

GpuCode load_gpu_kernels(const void* cubin, std::span<const std::string> names) {
  constexpr auto what = "loading a compiled function";
  Cuda{}.stream();  // makes its device current
  cudaLibrary_t library = nullptr;
  check_cuda(cudaLibraryLoadData(&library, cubin, nullptr, nullptr, 0, nullptr, nullptr, 0), what);
  const auto kernel = [&](std::size_t which) {
    cudaKernel_t found = nullptr;
    if (!names[which].empty())
      check_cuda(cudaLibraryGetKernel(&found, library, names[which].c_str()), what);
    return static_cast<const void*>(found);
  };
  const auto read = [&](auto& value, const char* name) {
    void* address = nullptr;
    check_cuda(cudaLibraryGetGlobal(&address, nullptr, library, name), what);
    check_cuda(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost), what);
  };
  Kernels kernels{.gpu = {kernel(0), kernel(1), kernel(2), kernel(3), kernel(4), kernel(5)}};
  if (kernels.gpu.tiles == nullptr) return {kernels, kernel(6)};
  read(kernels.gpu.limits, "sundog_limits");
  read(kernels.candidates, "sundog_candidates");
  return {kernels};
}

void launch_over(const Box<3>& points, const void* kernel,
                 std::initializer_list<const void*> arguments) {
  constexpr int threads = 128;
  if (points.empty()) return;
  check_cuda(cudaLaunchKernel(kernel, static_cast<unsigned>(divide_up(points.size(), threads)),
                              threads, const_cast<void**>(arguments.begin()), 0, Cuda{}.stream()),
             "launching a stage");
}

}  // namespace sundog::detail::python
