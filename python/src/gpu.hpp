#pragma once

#include <initializer_list>
#include <span>
#include <string>

#include <sundog/stencil/detail/stencil_call.hpp>

namespace sundog::detail::python {

/// That of this thread's GPU, such as 90.
int gpu_architecture();

struct GpuCode {
  Kernels kernels;
  const void* other = nullptr;  ///< the kernel of a region, of a wall, or of a fused pass
};

/// Loads what NVRTC has compiled, for good. `names` are those of the first six of GpuKernels and of
/// the other, and are empty for the kernels that it lacks.
GpuCode load_gpu_kernels(const void* cubin, std::span<const std::string> names);

/// Enqueues a kernel with a thread for each point.
void launch_over(const Box<3>& points, const void* kernel,
                 std::initializer_list<const void*> arguments);

}  // namespace sundog::detail::python
