// What PEs make of the links between their GPUs.

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <sundog/collective.hpp>
#include <sundog/pe/detail/launcher.hpp>
#include <sundog/pe/detail/peers.hpp>
#include <sundog/pe/launch.hpp>

#include "collective/pool.hpp"
#include "gpus/stand_in/machine.hpp"
#include "pe/values.hpp"
#include "support/errors.hpp"
#include "support/routes.hpp"
#include "support/setting.hpp"

namespace sundog::test {
namespace {

using detail::Route;
using stand_in::machine;
using stand_in::Visibility;

/// The GPU of each PE, by rank.
std::vector<int> gpus_in_use(const Pe& pe) {
  return detail::allgather_values(pe, detail::Call("test"), machine().gpu_of(pe.exec().device()));
}

bool share_a_node(const Pe& pe, int other) {
  return detail::place_of(pe, other).node == detail::place_of(pe, pe.rank()).node;
}

TEST(PeerAccess, EachPairTakesTheBestRouteThatItsGpusHave) {
  on_pes(4, [](Pe& pe) {
    const auto data = pe.allocate<int>(1);
    const std::vector<int> gpus = gpus_in_use(pe);
    const int mine = gpus[pe.rank()];
    EXPECT_EQ(std::ranges::count(gpus, mine), 4 / machine().gpus);

    bool atomics = true;
    for (int other = 0; other < pe.size(); ++other) {
      if (other == pe.rank() || !share_a_node(pe, other)) continue;
      const bool reaches =
          machine().visibility != Visibility::isolated && machine().has_access(mine, gpus[other]);
      const Route direct = is_launched() ? Route::process : Route::thread;
      EXPECT_EQ(detail::route_to(pe, other, CudaSpace::kind),
                reaches ? direct : Route::staged_in_node);
      EXPECT_EQ(pe.pointer(data, other) != nullptr, reaches);
      // CUDA can't be asked about the link to a GPU that the process doesn't see.
      atomics &= !reaches || (machine().visibility == Visibility::all &&
                              machine().has_atomics(mine, gpus[other]));
    }
    EXPECT_EQ(detail::kernel_context(pe).peer_atomics, atomics);
    EXPECT_FALSE(detail::kernel_context(pe).one_gpu);
  });
}

TEST(PeerAccess, OnePeCanTurnItOffForItsPairs) {
  // Threads read their settings together, so only a process can differ from its peers.
  const bool turns_off = !is_launched() || detail::launcher_rank() == 1;
  const Setting setting("SUNDOG_GPU_PEER_ACCESS", turns_off ? "off" : "auto");
  on_pes(2, [](Pe& pe) {
    const auto data = pe.allocate<int>(1);
    EXPECT_EQ(detail::route_to(pe, 1 - pe.rank(), CudaSpace::kind), Route::staged_in_node);
    pe.put(data, 0, pe.rank() + 5, 1 - pe.rank());
    pe.barrier();
    EXPECT_EQ(values_of(data.view())[0], 6 - pe.rank());
  });
}

void check_allreduce(const Team& team, const View<int*>& buffer, Algorithm algorithm) {
  deep_copy(buffer, view_of(counting(buffer.size(), team.rank())));
  allreduce(team, buffer, buffer, Sum{}, {.algorithm = algorithm, .group_size = 2});
  std::vector<int> expected = counting(buffer.size(), 0);
  for (int& value : expected) value = team.size() * value + team.size() * (team.size() - 1) / 2;
  EXPECT_TRUE(values_of(buffer) == expected) << to_string(algorithm) << ", " << buffer.size();
}

TEST(PeerAccess, EveryCollectiveAlgorithmWorks) {
  on_pes(4, [](Pe& pe) {
    const auto symmetric = pe.allocate<int>(50'000);
    const Team pair = pe.world().split(pe.rank() / 2, 0);
    for (const Team& team : {pe.world(), pair}) {
      for (const Algorithm algorithm : every_algorithm) {
        check_allreduce(team, View<int*>("short", 10), algorithm);
        check_allreduce(team, symmetric.view(), algorithm);

        const View<int*> all("all", team.size());
        const View<int*> one = view_of(std::vector{team.rank()});
        allgather(team, one, all, {algorithm});
        EXPECT_EQ(values_of(all), counting(team.size(), 0));
        reduce_scatter(team, all, one, Sum{}, {algorithm});
        EXPECT_EQ(values_of(one)[0], team.size() * team.rank());
        reduce_to(team, one, one, Max{}, 1, {algorithm});
        broadcast(team, one, 1, {algorithm});
        EXPECT_EQ(values_of(one)[0], team.size() * (team.size() - 1));
      }
    }
  });
}

TEST(GpuAwareMpi, CarriesGpuMemoryUnlessAPeWishesForStaging) {
  const auto expect_route = [](const char* wish, Route expected) {
    const Setting setting("SUNDOG_GPU_TRANSPORT", detail::launcher_rank() == 1 ? wish : "auto");
    on_pes(4, [&](Pe& pe) {
      check_allreduce(pe, View<int*>("long", 1'000'003), Algorithm::ring);
      EXPECT_EQ(detail::route_to(pe, pe.rank() ^ 2, CudaSpace::kind), expected);
    });
  };
  expect_route("auto", Route::gpu_aware_mpi);
  expect_route("mpi", Route::gpu_aware_mpi);
  expect_route("staged", Route::staged);
  const Setting plain("STAND_IN_MPI", detail::launcher_rank() == 3 ? "plain" : "gpu_aware");
  expect_route("auto", Route::staged);
  EXPECT_TRUE(fails_with([&] { expect_route("mpi", Route::gpu_aware_mpi); },
                         {"the MPI of PE 3 doesn't say that it is GPU-aware"}));
}

TEST(Staged, ALongCollectiveGoesInSlices) {
  on_pes(2, [](Pe& pe) { check_allreduce(pe, View<int*>("long", 5'000'011), Algorithm::ring); });
}

// Peer access stays enabled in a process, so this test needs a process of its own.
TEST(FirstUse, ACollectiveEnablesPeerAccess) {
  on_pes(4, [](Pe& pe) { check_allreduce(pe, View<int*>("buffer", 100), Algorithm::two_shot); });
}

TEST(PeerAccess, ACollectiveTakesMemoryThatPeersCannotReach) {
  on_pes(4, [](Pe& pe) {
    void* pooled = nullptr;
    cudaMallocAsync(&pooled, 400, pe.exec().stream());
    check_allreduce(pe, View<int*>(static_cast<int*>(pooled), 100), Algorithm::two_shot);
    cudaFreeAsync(pooled, pe.exec().stream());
  });
}

TEST(PeerAccess, ASignalInHostMemoryFollowsItsDataOnTheGpu) {
  on_pes(4, [](Pe& pe) {
    const auto data = pe.allocate<int>(1);
    const auto flags = pe.allocate<std::uint64_t, HostSpace>(1);
    const int next = (pe.rank() + 1) % 4;
    for (int round = 1; round <= 10; ++round) {
      const View<const int*, HostSpace> source(&round, 1);
      if (round % 2 == 0) {
        pe.put_signal(data, 0, source, set_signal(flags, 0, round), next);
      } else {
        pe.put(data, 0, source, next);
        pe.fence();
        pe.atomic_set(flags, 0, round, next);
      }
      pe.wait_until(flags, 0, Compare::equal, round);
      EXPECT_EQ(values_of(data.view())[0], round);
      pe.barrier();
    }
  });
}

}  // namespace
}  // namespace sundog::test
