// Too little memory, too few cores, limits and settings. Disks and flags are in test_jobs.py.

#include <optional>

#include <sundog/collective.hpp>
#include <sundog/grid.hpp>
#include <sundog/pe/detail/launcher.hpp>

#include "faults/fault.hpp"
#include "pe/environment/topology.hpp"
#include "support/setting.hpp"

namespace sundog::test {
namespace {

constexpr std::int64_t terabytes = std::int64_t{1} << 44;

using OutOfMemory = InTime;

TEST_F(OutOfMemory, InTheHeapFailsOnEveryPeAndLeavesItWorking) {
  on_pes(4, [](Pe& pe) {
    EXPECT_TRUE(fails_with([&] { pe.allocate<char>(terabytes); },
                           {"allocate(count 17592186044416", "17592186044416 bytes"}));
    const auto data = pe.allocate<int>(4);
    pe.put(data, pe.rank(), pe.rank(), 0);
    pe.barrier();
    EXPECT_EQ(pe.get(data, 3, 0), 3);
  });
}

TEST_F(OutOfMemory, ForOnePesBlockOfAFieldFailsOnEveryPe) {
  on_pes(4, [](Pe& pe) {
    const std::int64_t low = pe.rank();
    const auto grid = Grid<1>::from_blocks(pe, {low, pe.rank() == 3 ? terabytes : low + 1});
    EXPECT_TRUE(fails_with([&] { Field<char, 1>("vast", grid); }, {"PE 3: \"vast\"", "no room"}));
    EXPECT_EQ(allreduce(pe, 1, Sum{}), 4);
  });
}

TEST_F(OutOfMemory, ForOnePesViewFailsTheRun) {
  const Body body = [](Pe& pe) {
    const View<char*> view("vast", pe.rank() == 2 ? terabytes : 1);
    pe.barrier();
  };
  EXPECT_TRUE(run_fails_with(body, {"PE 2: \"vast\"", "no room for 17592186044416 bytes"}));
}

using Limits = InTime;

TEST_F(Limits, AreRefusedOnEveryPe) {
  on_pes(4, [](Pe& pe) {
    EXPECT_TRUE(fails_with([&] { pe.allocate<char>(-1); }, {"count -1"}));
    EXPECT_TRUE(fails_with([&] { pe.allocate<double>(std::int64_t{1} << 62); }, {"that many"}));
    EXPECT_TRUE(fails_with([&] { Grid<2>(pe, {1LL << 28, (1LL << 28) + 1}); }, {"2^56"}));
    EXPECT_TRUE(fails_with([&] { Grid<2>(pe, {terabytes, terabytes}); }, {"2^56"}));
    const Grid<1> grid(pe, 8);
    EXPECT_TRUE(fails_with([&] { Field<int, 1>("u", grid, {.halo = 1025}); }, {"1024", "1025"}));
  });
  EXPECT_TRUE(fails_with([] { run({.pes = 1025}, [](Pe&) {}); }, {"1025", "1 to 1024"}));
}

using Settings = InTime;

TEST_F(Settings, ThatAreBadAreNamedWithWhatIsAccepted) {
  const Body body = [](Pe& pe) {
    const View<int*> one("one", 1);
    allreduce(pe, one, one, Sum{});
  };
  for (const auto& [name, accepted] : {std::pair{"SUNDOG_PES", "from 1 to 1024"},
                                       {"SUNDOG_PES_PER_NODE", "a whole number from 1"},
                                       {"SUNDOG_TIMEOUT", "a number above zero"},
                                       {"SUNDOG_NOTICE", "a number above zero"},
                                       {"SUNDOG_JITTER", "a whole number from 0"},
                                       {"SUNDOG_BIND", "on, off"},
                                       {"SUNDOG_GPU_TRANSPORT", "auto, nvshmem, staged"},
                                       {"SUNDOG_ALGORITHM", "ring, tree"}}) {
    const Setting bad(name, "-4");
    EXPECT_TRUE(run_fails_with<InputError>(body, {name, "=-4: expected", accepted}));
  }
}

TEST_F(Settings, ThatAreBadInOneProcessFailInAll) {
  if (!is_launched()) GTEST_SKIP() << "threads share their settings";
  std::optional<Setting> bad;
  if (detail::launcher_rank() == 2) bad.emplace("SUNDOG_BIND", "maybe");
  EXPECT_TRUE(run_fails_with<InputError>([](Pe&) {}, {"PE 2: SUNDOG_BIND=maybe"}));
}

using Crowding = InTime;

// PEs that only spun would take a time slice, some milliseconds, for each of these 8000 waits.
TEST_F(Crowding, PesOnOneCoreMakeProgress) {
  const detail::Binding one_core({detail::allowed_cpus().front()});
  on_pes(is_launched() ? 4 : 8, [](Pe& pe) {
    const Grid<1> grid(pe, 64, {.periodic = true});
    const Field<int, 1, HostSpace> u("u", grid, {.halo = 1});
    const Halo halo(u);
    const Box<1> mine = u.owned();
    for (int round = 1; round <= 4000; ++round) {
      u(mine.high[0] - 1) = round;
      halo.exchange();
      ASSERT_EQ(allreduce(pe, u(mine.low[0] - 1), Sum{}), pe.size() * round);
    }
  });
}

}  // namespace
}  // namespace sundog::test
