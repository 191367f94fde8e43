// What only loops on the host do.

#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

#include "exec/spaces.hpp"

namespace sundog::test {
namespace {

TEST(HostReduce, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Read read{view_of<HostSpace>(random_doubles(1000000))};
  const auto results = [&](const auto& exec) {
    std::vector<double> sums(3);
    sums[0] = transform_reduce(exec, 1000000, Sum{}, read);
    parallel_reduce(
        exec, Box<2>({0, 0}, {999, 1001}),
        [=](int i, int j, double& sum) { sum += read(1001 * i + j); }, sums[1]);
    parallel_scan(exec, 1000000, [=](int i, double& sum, bool) { sum += read(i); }, sums[2]);
    return sums;
  };
  for (int threads = 1; threads <= 4; ++threads) {
    EXPECT_EQ(results(OpenMP(threads)), results(Serial{}));
  }
}

TEST(HostLoop, PutsNeighbouringCallsOnTheFastestAxis) {
  std::vector<int> order;
  const auto note = [&](int i, int j) { order.push_back(10 * i + j); };
  parallel_for(Serial{}, Box<2>({0, 0}, {2, 2}), note);
  parallel_for(Serial{}, Box<2>({0, 0}, {2, 2}, Fastest::first), note);
  const detail::CurrentInstance one_thread(OpenMP(1));
  parallel_for(MockDevice{}, Box<2>({0, 0}, {2, 2}), note);
  EXPECT_EQ(order, (std::vector{0, 1, 10, 11, 0, 10, 1, 11, 0, 10, 1, 11}));
}

TEST(HostLoop, OnSerialMayDependOnEarlierCalls) {
  const View<int*> a("a", 1000);
  parallel_for(Serial{}, Range{1, 1000}, [=](int i) { a(i) = a(i - 1) + 1; });
  EXPECT_EQ(a(999), 999);
}

TEST(HostLoop, UsesTheThreadsOfTheCurrentInstance) {
  const int outside = OpenMP{}.concurrency();
  {
    const detail::CurrentInstance current(OpenMP(5));
    std::vector<std::thread::id> ids(100);
    parallel_for(100, [&](int i) { ids[i] = std::this_thread::get_id(); });
    EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 5);
  }
  EXPECT_EQ(OpenMP{}.concurrency(), outside);
  EXPECT_TRUE(fails_with([] { OpenMP{0}; }, {"at least one thread"}));
}

TEST(HostLoop, InsideALoopRunsSerially) {
  const int strays = transform_reduce(OpenMP(3), 6, Sum{}, [](int) {
    const std::thread::id outer = std::this_thread::get_id();
    return transform_reduce(OpenMP(3), 500, Sum{},
                            [=](int) { return std::this_thread::get_id() == outer ? 0 : 1; });
  });
  EXPECT_EQ(strays, 0);
}

TEST(HostLoop, CountsNoReferences) {
  const View<int**> a("a", 8, 2);
  const auto count_in_body = [=](int i) { return subview(a, i, all).use_count(); };
  EXPECT_EQ(transform_reduce(OpenMP(3), 8, Max{}, count_in_body), 2);
}

TEST(HostLoop, RethrowsTheFirstException) {
  const auto fail_late = [](int i) {
    if (i >= 40) throw std::range_error(std::to_string(i));
  };
  EXPECT_TRUE(
      fails_with<std::range_error>([&] { parallel_for(OpenMP(3), 99, fail_late); }, {"40"}));
}

TEST(Cuda, WithoutAGpuFailsOnlyWhenUsed) {
  if (Cuda::device_count() > 0) GTEST_SKIP() << "there is a GPU";
  EXPECT_NO_THROW(fence());
  EXPECT_TRUE(fails_with([] { View<int*, CudaSpace>("a", 1); }, {"no GPU can be used"}));
}

}  // namespace
}  // namespace sundog::test
