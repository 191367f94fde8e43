// A PE that throws, returns early or is late. Signals need a job of their own: see test_jobs.py.

#include <stdexcept>
#include <thread>

#include <sundog/collective.hpp>
#include <sundog/grid.hpp>

#include "faults/fault.hpp"
#include "support/setting.hpp"

namespace sundog::test {
namespace {

using namespace std::chrono_literals;
using Desertion = std::function<void()>;

/// A way of waiting for PE 3, which deserts in place of its part.
struct Scene {
  const char* name;
  void (*play)(Pe&, const Desertion&);
  const char* call;  ///< as a waiter names it, if it does
};

void PrintTo(const Scene& scene, std::ostream* out) { *out << scene.name; }

void in_barrier(Pe& pe, const Desertion& desert) { pe.rank() == 3 ? desert() : pe.barrier(); }

void for_value(Pe& pe, const Desertion& desert) {
  const auto flag = pe.allocate<int>(1);
  if (pe.rank() == 3) return desert();
  if (pe.rank() == 0) pe.on_stream().wait_until(flag, 0, Compare::equal, 1);
}

void in_allreduce(Pe& pe, const Desertion& desert) {
  const View<float*> buffer("buffer", 100'000);
  allreduce(pe, buffer, buffer, Sum{}, {Algorithm::ring});
  if (pe.rank() == 3) return desert();
  allreduce(pe, buffer, buffer, Sum{}, {Algorithm::ring});
  ADD_FAILURE() << "the allreduce ended without PE 3";
}

/// The faces are long messages, and the corners short ones.
void in_exchange(Pe& pe, const Desertion& desert) {
  const Grid<2> grid(pe, {600, 600}, {.periodic = true, .pes = {2, 2}});
  const Halo halo(Field<double, 2>("u", grid, {.halo = 4}));
  halo.exchange();
  if (pe.rank() == 3) return desert();
  halo.exchange();
  ADD_FAILURE() << "the exchange ended without PE 3";
}

class Deserted : public InTime, public testing::WithParamInterface<Scene> {
 protected:
  static Body by(const Desertion& desert) {
    return [desert](Pe& pe) { GetParam().play(pe, desert); };
  }
};
INSTANTIATE_TEST_SUITE_P(Waiting, Deserted,
                         testing::Values(Scene{"InABarrier", in_barrier, "barrier at"},
                                         Scene{"ForAValue", for_value, nullptr},
                                         Scene{"InAnAllreduce", in_allreduce, "allreduce(count"},
                                         Scene{"InAnExchange", in_exchange, "Halo::exchange("}),
                         testing::PrintToStringParamName());

TEST_P(Deserted, ByAPeThatThrows) {
  const Body body = by([] { detail::refuse("a.npy is empty"); });
  EXPECT_TRUE(run_fails_with<InputError>(body, {"PE 3: a.npy is empty"}));
}

TEST_P(Deserted, ByAPeThatReturns) {
  const char* call = GetParam().call;
  const Body body = by([] {});
  EXPECT_TRUE(call ? run_fails_with(body, {call, "departure_test.cpp:", "PE 3 has returned"})
                   : run_fails_with(body, {"every other PE has returned"}));
}

using Departure = InTime;

TEST_F(Departure, AnyExceptionIsACause) {
  const Body body = [](Pe& pe) {
    if (pe.rank() == 1) throw std::out_of_range("no cell 9");
    pe.barrier();
  };
  EXPECT_TRUE(run_fails_with<std::exception>(body, {"no cell 9"}));
  if (!is_launched()) {
    EXPECT_THROW(on_pes(4, body), std::out_of_range);
  }
}

TEST_F(Departure, CatchingTheReleaseDoesNotHideTheFailure) {
  const Body body = [](Pe& pe) {
    if (pe.rank() == 0) detail::fail("the cause");
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_TRUE(fails_with([&] { pe.barrier(); }, {"barrier", "abandoned", "PE 0: the cause"}));
    }
  };
  EXPECT_TRUE(run_fails_with(body, {"PE 0: the cause"}));
}

TEST_F(Departure, AThrowBetweenStartAndFinish) {
  const Body body = [](Pe& pe) {
    const Halo halo(Field<int, 1>("u", Grid<1>(pe, 8), {.halo = 1}));
    PendingExchange pending = halo.start();
    if (pe.rank() == 3) detail::fail("the cause");
    pending.finish();
    halo.exchange();
    pe.barrier();
  };
  EXPECT_TRUE(run_fails_with(body, {"PE 3: the cause"}));
}

using Lateness = InTime;

TEST_F(Lateness, IsNamedButIsNoError) {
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
  EXPECT_NE(printed.find("PE 0: barrier at departure_test.cpp"), std::string::npos) << printed;
  EXPECT_NE(printed.find("has waited 0.05 s for PE 1"), std::string::npos) << printed;
}

TEST_F(Lateness, EndsAtTheTimeout) {
  const Setting timeout("SUNDOG_TIMEOUT", "0.2");
  const Body body = [](Pe& pe) {
    const auto flag = pe.allocate<int, HostSpace>(1);
    pe.wait_until(flag, 0, Compare::equal, 1);
  };
  EXPECT_TRUE(run_fails_with(body, {"SUNDOG_TIMEOUT=0.2"}));
}

TEST_F(Lateness, OfAThreadThatOutstaysTheTimeoutIsPrinted) {
  if (is_launched()) GTEST_SKIP() << "the launcher ends a process";
  const Setting timeout("SUNDOG_TIMEOUT", "0.2");
  testing::internal::CaptureStderr();
  const Body body = [](Pe& pe) {
    pe.rank() == 1 ? std::this_thread::sleep_for(4500ms) : pe.barrier();
  };
  EXPECT_TRUE(run_fails_with(body, {"SUNDOG_TIMEOUT=0.2 s of waiting for PE 1"}));
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_NE(printed.find("can't end until PE 1 returns"), std::string::npos) << printed;
}

}  // namespace
}  // namespace sundog::test
