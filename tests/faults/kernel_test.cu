// Kernels that wait for a value that will never come.

#include "faults/fault.hpp"
#include "support/setting.hpp"

namespace sundog::test {
namespace {

using WaitingKernel = InTime;

__global__ void wait_for_ever(DevicePe pe, Symmetric<int> flag) {
  pe.wait_until(flag, 0, Compare::equal, 1);
}

void start_waiting(const Pe& pe, const Symmetric<int>& flag) {
  wait_for_ever<<<1, 1, 0, pe.exec().stream()>>>(DevicePe(pe), flag);
}

/// The Views matter: freeing one waits for every kernel of the process.
Body with_a_throw_on_3(int waiter) {
  return [waiter](Pe& pe) {
    const auto flag = pe.allocate<int>(1);
    const View<int*> on_gpu("on_gpu", 1);
    const View<int*, CudaPinnedSpace> pinned("pinned", 1);
    pe.barrier();
    if (pe.rank() == waiter) start_waiting(pe, flag);
    detail::meet(pe, detail::Call("the hosts' meeting"));
    if (pe.rank() == 3) detail::fail("the cause");
    pe.barrier();
  };
}

TEST_F(WaitingKernel, IsCancelledWhenAPeerThrows) {
  EXPECT_TRUE(run_fails_with(with_a_throw_on_3(0), {"PE 3: the cause"}));
}

TEST_F(WaitingKernel, IsCancelledWhenItsOwnPeThrows) {
  EXPECT_TRUE(run_fails_with(with_a_throw_on_3(3), {"PE 3: the cause"}));
}

TEST_F(WaitingKernel, IsCancelledWhenTheOthersReturn) {
  const Body body = [](Pe& pe) {
    const auto flag = pe.allocate<int>(1);
    if (pe.rank() == 0) start_waiting(pe, flag);
  };
  EXPECT_TRUE(run_fails_with(body, {"PE 0: a kernel waited", "every other PE has returned"}));
}

TEST_F(WaitingKernel, IsCancelledAtTheTimeout) {
  const Body body = [](Pe& pe) {
    const auto flag = pe.allocate<int>(1);
    launch(pe, {1, 1}, wait_for_ever, flag);
  };
  const Setting timeout("SUNDOG_TIMEOUT", "2");
  EXPECT_TRUE(run_fails_with(body, {"a kernel waited", "SUNDOG_TIMEOUT=2"}));
}

TEST_F(WaitingKernel, IsNotLaunchedAgainstAnotherCall) {
  on_pes(4, [](Pe& pe) {
    const auto flag = pe.allocate<int>(1);
    const Party kernel{"launch", [&] { launch(pe, {1, 1}, wait_for_ever, flag); }};
    const Party barrier{"barrier", [&] { pe.barrier(); }};
    EXPECT_TRUE(differ(pe, kernel, barrier));
  });
}

TEST(Unwinding, GivesGpuMemoryBackByTheNextAllocation) {
  if (is_launched()) GTEST_SKIP() << "other processes would take memory meanwhile";
  std::size_t available = 0;
  std::size_t total = 0;
  ASSERT_EQ(cudaMemGetInfo(&available, &total), cudaSuccess);
  const auto take_most_and_throw = [&] {
    const detail::Allocation most(CudaSpace::kind, available / 10 * 6, "most",
                                  detail::Initial::uninitialized);
    detail::fail("the cause");
  };
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(fails_with(take_most_and_throw, {"the cause"}));
  const View<int*> next("next", 1);
}

}  // namespace
}  // namespace sundog::test
