// Built with SUNDOG_CHECKED, whatever the rest of the build has.

#include <cstdlib>

#include "exec/spaces.hpp"

namespace sundog::test {

using Device = std::conditional_t<SUNDOG_DEFAULT_CUDA, Cuda, MockDevice>;

template <class Space>
struct Touch {
  SUNDOG_FUNCTION void operator()(int i) const { view(i) = 1; }
  View<int*, Space> view;
};

/// Expects a loop to fail. On a GPU that spoils CUDA for the process, so it gets one of its own.
template <class Body>
void expect_failure(const Body& body,
                    [[maybe_unused]] std::initializer_list<std::string_view> words) {
  const auto loop = [&] {
    parallel_for(Device{}, 5, body);
    fence();
  };
#ifdef __CUDACC__
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(fails_with(loop, {"fence"}) ? 0 : 1), testing::ExitedWithCode(0), "");
#else
  EXPECT_TRUE(fails_with(loop, words));
#endif
}

TEST(Checked, AnIndexOutOfBoundsFails) {
  const View<int**, HostSpace> a("a", 3, 4);
  EXPECT_TRUE(fails_with([&] { a(0, 4); }, {"\"a\"", "(0, 4)", "(3, 4)"}));
  EXPECT_TRUE(fails_with([&] { a(-1, 0); }, {"(-1, 0)"}));
  expect_failure(Touch<Device>{View<int*, Device>("short", 4)}, {"\"short\"", "(4)"});
}

TEST(Checked, TheHostCannotTouchADeviceView) {
  const View<int*, Device> a("a", 5);
  parallel_for(Device{}, 5, Touch<Device>{a});
  EXPECT_EQ(create_mirror_view_and_copy(a)(4), 1);
  EXPECT_TRUE(fails_with([&] { a(0); }, {"\"a\"", Device::memory_space::name(), "host"}));
  EXPECT_TRUE(fails_with([&] { parallel_for(OpenMP(2), 5, Touch<Device>{a}); }, {"\"a\""}));
}

TEST(Checked, ADeviceLoopCannotTouchAHostView) {
  expect_failure(Touch<HostSpace>{View<int*, HostSpace>("forgotten", 5)},
                 {"\"forgotten\"", "HostSpace", "MockDevice"});
}

}  // namespace sundog::test
