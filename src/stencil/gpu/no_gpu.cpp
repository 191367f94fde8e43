// The GPU engine in a build without CUDA, where no field can be on a GPU.

#include "stencil/change.hpp"
#include "stencil/pass/engine.hpp"
#include "stencil/probe_log.hpp"
#include "stencil/step.hpp"

namespace sundog::detail::inline stencil {
namespace {

[[noreturn]] void fail_without_cuda() { fail("this Sundog was built without CUDA"); }

}  // namespace

void check_gpu_update(std::string_view, const StencilCall&) { fail_without_cuda(); }
bool gpu_stream_is_capturing() { fail_without_cuda(); }
bool gpu_steps_in_place(const StencilLayout&, const GpuKernels&) { fail_without_cuda(); }
std::unique_ptr<SingleStep> make_gpu_step(const StencilLayout&, const StepArrays&) {
  fail_without_cuda();
}
int gpu_depth(const StencilLayout&, const RegisterPassLimits&, int) { fail_without_cuda(); }
std::unique_ptr<PassEngine> make_gpu_engine(const StencilLayout&, const PassFields&, int,
                                            const RegisterPassLimits&) {
  fail_without_cuda();
}
std::unique_ptr<PassEngine> make_fused_gpu_engine(const PassSchedule&, const PassFields&) {
  fail_without_cuda();
}
void gather_on_gpu(std::byte*, const std::byte* const*, int, int) { fail_without_cuda(); }
ExactAccumulator squared_change_on_gpu(const FieldCore&, const Cells&, const Cells&) {
  fail_without_cuda();
}

}  // namespace sundog::detail::inline stencil
