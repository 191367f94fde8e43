// sd::run on threads, and the topology behind it.

#include <atomic>
#include <optional>

#include <gtest/gtest.h>

#include <sundog/pe.hpp>
#include <sundog/pe/detail/peers.hpp>

#include "pe/environment/topology.hpp"
#include "support/errors.hpp"
#include "support/setting.hpp"

#if SUNDOG_HAS_MPI
#include <mpi.h>
#endif

namespace sundog::test {
namespace {

int count_pes(const RunOptions& options) {
  std::atomic<int> count = 0;
  run(options, [&](Pe&) { ++count; });
  return count;
}

TEST(Threads, TheOptionComesBeforeTheSettingAndTheDefaultIsOne) {
  EXPECT_EQ(count_pes({}), 1);
  const Setting pes("SUNDOG_PES", "3");
  EXPECT_EQ(count_pes({}), 3);
  EXPECT_EQ(count_pes({.pes = 5}), 5);
}

TEST(Threads, RunsDoNotNest) {
  EXPECT_TRUE(fails_with([] { run([](Pe&) { count_pes({}); }); }, {"already a PE"}));
}

#if SUNDOG_HAS_MPI
TEST(Threads, DoNotStartMpi) {
  run({.pes = 2}, [](Pe& pe) { pe.allocate<int>(1); });
  int started = 1;
  MPI_Initialized(&started);
  EXPECT_EQ(started, 0);
}
#endif

TEST(Threads, ShareOutTheCoresAndLeaveTheCallersBindingAlone) {
  const std::vector<int> all = detail::allowed_cpus();
  if (all.size() < 2) GTEST_SKIP() << "needs two CPUs";
  std::vector<int> shares[2];
  const detail::CurrentInstance six(OpenMP(6));
  run({.pes = 2}, [&](Pe& pe) {
    shares[pe.rank()] = detail::allowed_cpus();
    EXPECT_EQ(OpenMP{}.concurrency(), 3);
    EXPECT_EQ(pe.exec().concurrency(), 3);
  });
  shares[0].insert(shares[0].end(), shares[1].begin(), shares[1].end());
  EXPECT_EQ(shares[0], all);
  EXPECT_EQ(detail::allowed_cpus(), all);
}

TEST(Threads, HundredsCanMeet) {
  run({.pes = 256}, [](Pe& pe) {
    const Team row = pe.world().split(pe.rank() / 16);
    EXPECT_EQ(detail::allgather_values(row, detail::Call("ranks"), pe.rank()).back(),
              pe.rank() | 15);
  });
}

TEST(Threads, WhatARunMadeOutlivesIt) {
  View<int*> view;
  std::optional<Team> team;
  run({.pes = 2}, [&](Pe& pe) {
    const auto data = pe.allocate<int>(4);
    pe.put(data, 3, 9, 1 - pe.rank());
    if (pe.rank() != 0) return;
    view = data.view();
    team = pe.world();
  });
  EXPECT_EQ(view(3), 9);
  EXPECT_TRUE(fails_with([&] { team->barrier(); }, {"has ended"}));
}

TEST(Threads, CannotUseEachOthersArrays) {
  Symmetric<int> shared;
  run({.pes = 2}, [&](Pe& pe) {
    const auto data = pe.allocate<int>(1);
    if (pe.rank() == 0) shared = data;
    pe.barrier();
    if (pe.rank() == 0) return;
    EXPECT_TRUE(fails_with([&] { pe.put(shared, 0, 1, 0); }, {"not allocated by this PE"}));
  });
}

TEST(Topology, GivesEachPeANearGpuAndUsesThemAll) {
  const std::vector<bool> left = {false, false, true, true};
  const std::vector<bool> right = {true, true, false, false};
  EXPECT_EQ(detail::assign_gpus({left, left, right, right}), (std::vector{2, 3, 0, 1}));
  EXPECT_EQ(detail::assign_gpus({left, left, left, left, left}), (std::vector{2, 3, 0, 1, 2}));
}

}  // namespace
}  // namespace sundog::test
