#include <cstdlib>
#include <thread>

#include <gtest/gtest.h>

#include <sundog/pe/detail/channel.hpp>
#include <sundog/pe/detail/peers.hpp>
#include <sundog/view/subview.hpp>

#include "pe/values.hpp"
#include "support/errors.hpp"
#include "support/routes.hpp"
#include "support/setting.hpp"
#include "view/gpu.hpp"

namespace sundog::test {
namespace {

using Ints = Symmetric<int>;
using Flags = Symmetric<std::uint64_t>;

bool is_set(const char* name, std::string_view value) {
  const char* text = std::getenv(name);
  return text != nullptr && text == value;
}

bool spans_nodes() { return is_launched() && std::getenv("SUNDOG_PES_PER_NODE") != nullptr; }

bool kernels_reach_all() {
  return !spans_nodes() || (SUNDOG_REMOTE_KERNELS && is_set("SUNDOG_GPU_TRANSPORT", "nvshmem"));
}

class Kernel : public testing::Test {
  void SetUp() override {
    if (!kernels_reach_all()) GTEST_SKIP() << "kernels can't reach other nodes";
  }
};

template <Scope S>
__device__ BasicDevicePe<S> at_scope(DevicePe pe) {
  if constexpr (S == Scope::block) {
    return pe.block();
  } else {
    return pe;
  }
}

/// Each block passes its own slice once round the ring, by turns with each ordering rule.
template <Scope S>
__global__ void go_round(DevicePe handle, Ints data, Flags flags, int count) {
  const auto pe = at_scope<S>(handle);
  const int next = (pe.rank() + 1) % pe.size();
  const auto start = [&](int hop) { return (hop * gridDim.x + blockIdx.x) * count; };
  for (int hop = 1; hop <= pe.size(); ++hop) {
    const View<int*> slice(data.data() + start(hop - 1), count);
    if (hop % 2 == 1) {
      pe.put_signal(data, start(hop), slice, add_signal(flags, blockIdx.x), next);
    } else {
      pe.put_nbi(data, start(hop), slice, next);
      hop == 2 ? pe.fence() : pe.quiet();
      pe.atomic_add(flags, blockIdx.x, 1, next);
    }
    pe.wait_until(flags, blockIdx.x, Compare::greater_equal, hop);
    pe.fence();
  }
}

TEST_F(Kernel, PassesMessagesAtThreadAndBlockScope) {
  on_pes(4, [](Pe& pe) {
    constexpr int blocks = 3;
    for (const int count : {1, 1021, 8192}) {
      for (const int threads : {1, 128}) {
        const int length = blocks * count;
        const auto data = pe.allocate<int>(length * (pe.size() + 1));
        const auto flags = pe.allocate<std::uint64_t>(blocks);
        const std::vector<int> mine = counting(length, 1 + pe.rank());
        deep_copy(subview(data.view(), Range{0, length}), view_of(mine));
        launch(pe, {blocks, threads},
               threads == 1 ? go_round<Scope::thread> : go_round<Scope::block>, data, flags, count);
        EXPECT_TRUE(values_of(subview(data.view(), Range{4 * length, 5 * length})) == mine);
      }
    }
  });
}

/// `data` has 4 values to send, then 8 places for a strided put, then 8 for what is got back.
template <Scope S>
__global__ void exercise(DevicePe handle, Ints data, Ints counter, View<int*> results) {
  const auto pe = at_scope<S>(handle);
  const int next = (pe.rank() + 1) % pe.size();
  pe.put_strided(data, 4, 2, View<int*>(data.data(), 4), next);
  pe.put(data, 5, -7, next);
  pe.barrier();
  pe.get_strided(data, 4, 2, View<int*>(data.data() + 12, 4), next);
  pe.get(data, 4, View<int*>(data.data() + 16, 4), next);
  const int single = pe.get(data, 5, next);
  const int added = pe.atomic_fetch_add(counter, 0, 5, next);
  const int refused = pe.atomic_compare_swap(counter, 0, 4, 9, next);
  const int accepted = pe.atomic_compare_swap(counter, 0, 5, 6, next);
  const int swapped = pe.atomic_swap(counter, 0, -3, next);
  pe.barrier();
  const int values[] = {single,
                        added,
                        refused,
                        accepted,
                        swapped,
                        pe.atomic_fetch(counter, 0, next),
                        pe.test(counter, 0, Compare::less, 0),
                        pe.pointer(data, pe.rank()) == data.data()};
  if (threadIdx.x != blockDim.x - 1) return;
  for (int i = 0; i < 8; ++i) results(i) = values[i];
}

TEST_F(Kernel, HasEveryOperationAtBothScopes) {
  on_pes(4, [](Pe& pe) {
    for (const int threads : {1, 64}) {
      const auto data = pe.allocate<int>(20);
      const View<int*> results("results", 8);
      const int v = 10 * pe.rank();
      deep_copy(subview(data.view(), Range{0, 4}), view_of(counting(4, v)));
      launch(pe, {1, threads}, threads == 1 ? exercise<Scope::thread> : exercise<Scope::block>,
             data, pe.allocate<int>(1), results);
      EXPECT_EQ(values_of(subview(data.view(), Range{12, 20})),
                (std::vector{v, v + 1, v + 2, v + 3, v, -7, v + 1, 0}));
      EXPECT_EQ(values_of(results), (std::vector{-7, 0, 5, 5, 6, -3, 1, 1}));
    }
  });
}

__global__ void put_one(DevicePe pe, Ints data, int index, int to) { pe.put(data, index, 1, to); }

__global__ void wait_for_ever(DevicePe pe, Ints flag) { pe.wait_until(flag, 0, Compare::equal, 1); }

TEST(Launch, RefusesAKernelThatCannotRunAllAtOnce) {
  on_pes(4, [](Pe& pe) {
    const auto flag = pe.allocate<int>(1);
    const int blocks = pe.rank() == 2 ? 100'000 : 1;
    EXPECT_TRUE(fails_with([&] { launch(pe, {blocks, 1024}, wait_for_ever, flag); },
                           {"launch at device_test.cu", "multiprocessors"}));
    pe.barrier();
  });
}

TEST(Launch, ARefusedOperationFailsTheRun) {
  const auto putting = [](int index, int to) {
    return [=] {
      on_pes(4, [=](Pe& pe) {
        const auto data = pe.allocate<int>(1);
        if (pe.rank() == 0) put_one<<<1, 1, 0, pe.exec().stream()>>>(DevicePe(pe), data, index, to);
        pe.barrier();
      });
    };
  };
  EXPECT_TRUE(fails_with(putting(0, 4), {"PE 0", "a kernel addressed PE 4"}));
  EXPECT_TRUE(fails_with(putting(1, 1), {"outside an array"}));
  if (!kernels_reach_all()) {
    EXPECT_TRUE(fails_with(putting(0, 3), {"PE 3 on another node", "NVSHMEM"}));
  }
}

__global__ void set_one(DevicePe pe, Ints data, int to) { pe.atomic_set(data, 0, 7, to); }
__global__ void add_one(DevicePe pe, Ints data, int to) { pe.atomic_add(data, 0, 1, to); }

TEST(Launch, AKernelIsRefusedOnlyWhatTheGpusCannotDo) {
  if (spans_nodes()) GTEST_SKIP() << "the PEs are not on one node";
  const auto running = [](const char* access, void (*kernel)(DevicePe, Ints, int), int result) {
    return [=] {
      const Setting setting("SUNDOG_GPU_PEER_ACCESS", access);
      on_pes(2, [=](Pe& pe) {
        const auto data = pe.allocate<int>(1);
        if (pe.rank() == 0) kernel<<<1, 1, 0, pe.exec().stream()>>>(DevicePe(pe), data, 1);
        pe.barrier();
        EXPECT_EQ(pe.get(data, 0, 1), result);
      });
    };
  };
  running("no_atomics", set_one, 7)();
  EXPECT_TRUE(fails_with(running("no_atomics", add_one, 0), {"PE 1", "no native peer atomics"}));
  EXPECT_TRUE(fails_with(running("off", set_one, 0), {"PE 1", "no peer access"}));
}

// On a machine of one GPU this is the only check of the question that Sundog asks the driver.
TEST(Device, AUsersChoiceIsToldFromNone) {
  std::thread([] {
    ASSERT_GT(Cuda::device_count(), 0);
    EXPECT_EQ(detail::gpu::users_device(), std::nullopt);
    cudaSetDevice(0);
    EXPECT_EQ(detail::gpu::users_device(), 0);
  }).join();
  std::thread([] {
    const View<int*> used_by_sundog("view", 1);
    EXPECT_EQ(detail::gpu::users_device(), std::nullopt);
  }).join();
}

__global__ void pack(detail::Turn turn, const int* from, int count) {
  turn.await();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) reinterpret_cast<int*>(turn.buffer)[i] = from[i] + 1;
  turn.finish(gridDim.x);
}

__global__ void unpack(detail::Turn turn, int* to, int count) {
  turn.await();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = reinterpret_cast<const int*>(turn.buffer)[i];
  turn.finish(gridDim.x);
}

TEST(Turn, LetsKernelsDriveAChannelAlsoFromAGraph) {
  on_pes(4, [](Pe& pe) {
    constexpr int count = 1000;
    const detail::Call call("ring");
    const View<int*> data = view_of(counting(count, pe.rank()));
    auto channels =
        detail::open_channels(pe, call, CudaSpace::kind, {{(pe.rank() + 1) % 4, 4 * count}},
                              {{(pe.rank() + 3) % 4, 4 * count}});
    cudaStream_t stream = pe.exec().stream();
    const auto shift = [&] {
      pack<<<4, 256, 0, stream>>>(channels.senders[0].begin_turn(), data.data(), count);
      channels.senders[0].commit_turn();
      unpack<<<4, 256, 0, stream>>>(channels.receivers[0].wait_turn(), data.data(), count);
      channels.receivers[0].release_turn();
    };
    for (int step = 0; step < 8; ++step) shift();
    EXPECT_EQ(values_of(data), counting(count, pe.rank() + 8));
    if (!detail::kernels_may_wait(pe)) return;

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    shift();
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);
    for (int step = 0; step < 7; ++step) cudaGraphLaunch(replay, stream);
    shift();
    EXPECT_EQ(values_of(data), counting(count, pe.rank() + 16));
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
  });
}

TEST(Route, IsTheOneThatWasAskedFor) {
  on_pes(4, [](Pe& pe) {
    using detail::Route;
    pe.allocate<int>(1);
    const Route across = detail::gpu_route_between_nodes(pe);
    EXPECT_EQ(across == Route::nvshmem, is_set("SUNDOG_GPU_TRANSPORT", "nvshmem") && spans_nodes());
    EXPECT_EQ(detail::route_to(pe, pe.rank() ^ 2, CudaSpace::kind), spans_nodes() ? across
                                                                    : is_launched()
                                                                        ? Route::process
                                                                        : Route::thread);
  });
}

}  // namespace
}  // namespace sundog::test
