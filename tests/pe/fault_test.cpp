#include <chrono>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>

#include <sundog/pe/channel.hpp>

#include "pe/setting.hpp"
#include "support/errors.hpp"
#include "support/routes.hpp"

namespace sundog::test {
namespace {

using namespace std::chrono_literals;
using Body = std::function<void(Pe&)>;

template <class Kind = Error>
testing::AssertionResult run_fails_with(const Body& body,
                                        std::initializer_list<std::string_view> words) {
  return fails_with<Kind>([&] { on_pes(4, body); }, words);
}

/// Every way of waiting for PE 3, which calls `desert` in place of its part.
std::vector<Body> waits_deserted_by(const std::function<void()>& desert) {
  const Body in_barrier = [=](Pe& pe) { pe.rank() == 3 ? desert() : pe.barrier(); };
  const Body for_value = [=](Pe& pe) {
    const auto flag = pe.allocate<int>(1);
    if (pe.rank() == 3) return desert();
    if (pe.rank() == 0) pe.on_stream().wait_until(flag, 0, Compare::equal, 1);
  };
  const Body on_channel = [=](Pe& pe) {
    std::vector<detail::ChannelRequest> sends;
    std::vector<detail::ChannelRequest> receives;
    if (pe.rank() == 3) sends = {{0, 100'000}, {2, 8}};
    if (pe.rank() % 2 == 0) receives = {{3, pe.rank() == 0 ? 100'000U : 8U}};
    auto channels =
        detail::open_channels(pe, detail::Call("plan"), DefaultMemorySpace::kind, sends, receives);
    if (pe.rank() == 3) return desert();
    for (detail::Receiver& receiver : channels.receivers) receiver.wait();
    fence();
  };
  return {in_barrier, for_value, on_channel};
}

TEST(Fault, APeThatThrowsReleasesTheOthersAndItsCauseIsRethrown) {
  for (const Body& body : waits_deserted_by([] { detail::refuse("a.npy is empty"); })) {
    EXPECT_TRUE(run_fails_with<InputError>(body, {"PE 3: a.npy is empty"}));
  }
}

TEST(Fault, APeThatReturnsEarlyIsNamed) {
  const std::vector<Body> bodies = waits_deserted_by([] {});
  EXPECT_TRUE(run_fails_with(bodies[0], {"barrier at fault_test.cpp", "PE 3 has returned"}));
  EXPECT_TRUE(run_fails_with(bodies[1], {"every other PE has returned"}));
  EXPECT_TRUE(run_fails_with(bodies[2], {"PE 3 has returned"}));
}

TEST(Fault, AnyExceptionIsACause) {
  const Body body = [](Pe& pe) {
    if (pe.rank() == 1) throw std::out_of_range("no cell 9");
    pe.barrier();
  };
  EXPECT_TRUE(run_fails_with<std::exception>(body, {"no cell 9"}));
  if (!is_launched()) {
    EXPECT_THROW(on_pes(4, body), std::out_of_range);
  }
}

TEST(Fault, CatchingTheReleaseDoesNotHideTheFailure) {
  const Body body = [](Pe& pe) {
    if (pe.rank() == 0) detail::fail("the cause");
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_TRUE(fails_with([&] { pe.barrier(); }, {"barrier", "abandoned", "PE 0: the cause"}));
    }
  };
  EXPECT_TRUE(run_fails_with(body, {"PE 0: the cause"}));
}

TEST(Fault, PesThatWaitForEachOtherInDifferentCallsAreADeadlock) {
  const Body body = [](Pe& pe) {
    const Team other = pe.node().split(0);
    (pe.node().rank() == 0 ? pe.node() : other).barrier();
  };
  const char* per_node = std::getenv("SUNDOG_PES_PER_NODE");
  if (per_node && per_node == std::string_view("1")) GTEST_SKIP() << "judged only within a node";
  EXPECT_TRUE(run_fails_with(body, {"deadlock", "which in barrier at fault_test.cpp"}));
}

TEST(Fault, ASlowPeIsNamedButIsNoError) {
  const Setting notice("SUNDOG_NOTICE", "0.05");
  testing::internal::CaptureStderr();
  bool waited = false;
  on_pes(2, [&](Pe& pe) {
    pe.barrier();
    if (pe.rank() == 1) std::this_thread::sleep_for(400ms);
    pe.barrier();
    if (pe.rank() == 0) waited = true;
  });
  const std::string printed = testing::internal::GetCapturedStderr();
  if (!waited) return;
  EXPECT_NE(printed.find("PE 0: barrier at fault_test.cpp"), std::string::npos) << printed;
  EXPECT_NE(printed.find("has waited 0.05 s for PE 1"), std::string::npos) << printed;
}

TEST(Fault, ATimeoutEndsTheWait) {
  const Setting timeout("SUNDOG_TIMEOUT", "0.2");
  const Body body = [](Pe& pe) {
    const auto flag = pe.allocate<int, HostSpace>(1);
    pe.wait_until(flag, 0, Compare::equal, 1);
  };
  EXPECT_TRUE(run_fails_with(body, {"SUNDOG_TIMEOUT=0.2"}));
}

}  // namespace
}  // namespace sundog::test
