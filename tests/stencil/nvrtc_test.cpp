// The GPU kernels' headers hold no host code, so that NVRTC can compile them. This needs no GPU.

#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nvrtc.h>

namespace {

constexpr const char* source = R"(
#include <sundog/stencil/detail/gpu_analysis.cuh>
#include <sundog/stencil/detail/gpu_fused.cuh>
#include <sundog/stencil/detail/gpu_staged_step.cuh>
#include <sundog/stencil/detail/gpu_stream.cuh>
#include <sundog/stencil/detail/gpu_tiles.cuh>

using namespace sundog;
using namespace sundog::detail;
using In = Window<float, 2, 1>;
struct Heat {
  float operator()(const In& u) const { return (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1)) / 4; }
};
using Update = StencilUpdate<Heat, 2, Star<1>, Types<In>, Types<float>>;
)";

TEST(Nvrtc, CompilesEveryKernelOfAnUpdate) {
  // NVRTC has no standard library but libcu++, which stands in for it.
  std::vector<std::string> texts{"", ""};
  std::vector<const char*> names{"cstdio", "cstring"};
  for (const char* name :
       {"array", "concepts", "cstddef", "cstdint", "limits", "tuple", "type_traits", "utility"}) {
    names.push_back(name);
    texts.push_back("#include <cuda/std/" + std::string(name) +
                    ">\nnamespace std { using namespace cuda::std; }");
  }
  std::vector<const char*> headers;
  headers.reserve(texts.size());
  for (const std::string& text : texts) headers.push_back(text.c_str());

  nvrtcProgram program = nullptr;
  ASSERT_EQ(nvrtcCreateProgram(&program, source, "heat.cu", static_cast<int>(names.size()),
                               headers.data(), names.data()),
            NVRTC_SUCCESS);
  const std::vector kernels{"analysis_kernel<Update, 0>", "direct_step_kernel<Update>",
                            "staged_step_kernel<Update>", "stream_kernel<Update, true>",
                            "tile_kernel<Update>",        "fused_kernel<Update>"};
  for (const char* kernel : kernels)
    ASSERT_EQ(nvrtcAddNameExpression(program, kernel), NVRTC_SUCCESS);
  const std::vector options{"-std=c++20", "-arch=compute_90", "-default-device",
                            SUNDOG_INCLUDE_FLAGS};
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());

  std::size_t size = 0;
  ASSERT_EQ(nvrtcGetProgramLogSize(program, &size), NVRTC_SUCCESS);
  std::string log(size, '\0');
  ASSERT_EQ(nvrtcGetProgramLog(program, log.data()), NVRTC_SUCCESS);
  EXPECT_EQ(result, NVRTC_SUCCESS) << log;
  EXPECT_EQ(nvrtcDestroyProgram(&program), NVRTC_SUCCESS);
}

}  // namespace
