// Linked into a test program, this ends it with CTest's "skipped" status where there is no GPU.

#include <cstdio>
#include <cstdlib>

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

namespace {

class NeedsGpu : public testing::Environment {
  void SetUp() override {
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) return;
    std::puts("skipped: no GPU");
    std::exit(77);
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): failing here may end the program.
const testing::Environment* const registered = testing::AddGlobalTestEnvironment(new NeedsGpu);

}  // namespace
