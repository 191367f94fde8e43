#include "gpu.hpp"
#include "reduce.hpp"

namespace sundog::detail::python {
namespace {

[[noreturn]] void fail_without_cuda() {
  fail("this sundog package was built without CUDA 12.8 or later, so it can't use a GPU");
}

}  // namespace

Reduced reduce_on_gpu(const ReductionJob&, const Team&, const Call&) { fail_without_cuda(); }
int gpu_architecture() { fail_without_cuda(); }
GpuCode load_gpu_kernels(const void*, std::span<const std::string>) { fail_without_cuda(); }
void launch_over(const Box<3>&, const void*, std::initializer_list<const void*>) {
  fail_without_cuda();
}

}  // namespace sundog::detail::python
