#include "pe/kernels.hpp"

#include <algorithm>

#include <sundog/pe/device_routes.hpp>
#include <sundog/view/cuda_queue.hpp>

namespace sundog::detail::kernels {
namespace {

constexpr unsigned copy_threads = 256;
constexpr unsigned words_per_thread = 4;

template <class Word>
__global__ void atomic_kernel(Word* target, Update update, Word* old) {
  const Word before = apply_atomic<Word>(target, update.op, update.operand, update.expected);
  if (old) *old = before;
}

template <class Word>
__global__ void put_signal_kernel(Word* to, const Word* from, std::size_t count,
                                  std::uint64_t* flag, Update update, unsigned* blocks_done) {
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * words_per_thread + threadIdx.x;
  Word words[words_per_thread];
  for (unsigned i = 0; i < words_per_thread; ++i) {
    if (first + i * blockDim.x < count) words[i] = from[first + i * blockDim.x];
  }
  for (unsigned i = 0; i < words_per_thread; ++i) {
    if (first + i * blockDim.x < count) to[first + i * blockDim.x] = words[i];
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (gridDim.x > 1) {
    // The fences chain each block's stores to the last block's release.
    __threadfence();
    if (atomicInc(blocks_done, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
  }
  if (count > 0) fence_release(false);  // else the end of the earlier work was the release
  update.op == AtomicOp::set ? store_relaxed(flag, update.operand)
                             : add_relaxed(flag, update.operand);
}

template <class Word>
__global__ void wait_kernel(GpuWatch watch, const Word* flag, Condition condition, int peer) {
  watch.wait(peer, [&] { return condition.holds(load_acquire(flag)); });
}

/// A member's own count is the number of meetings so far, so a graph can replay this. It needs no
/// release: the stream's earlier work is complete, also at other GPUs, before it starts.
__global__ void meet_kernel(GpuWatch watch, GpuGathering team) {
  std::uint64_t* counts = team.own_counts;
  const std::uint64_t number = counts[team.rank] + 1;
  __syncthreads();
  for (int other = threadIdx.x; other < team.size; other += blockDim.x) {
    store_relaxed(team.seats[other].counts + team.rank, number);
  }
  for (int other = threadIdx.x; other < team.size; other += blockDim.x) {
    if (other == team.rank) continue;
    watch.wait(team.seats[other].pe, [&] { return load_acquire(counts + other) >= number; });
  }
}

__global__ void await_kernel(Turn turn) { turn.await(); }
__global__ void finish_kernel(Turn turn) { turn.finish(1); }

template <class Word>
void launch_put_signal(cudaStream_t stream, std::byte* to, const std::byte* from, std::size_t bytes,
                       std::byte* flag, const Update& update, unsigned* blocks_done) {
  const std::size_t count = bytes / sizeof(Word);
  const unsigned threads = count <= 32 * words_per_thread ? 32 : copy_threads;
  const std::size_t per_block = std::size_t{threads} * words_per_thread;
  const auto blocks =
      static_cast<unsigned>(std::max<std::size_t>(1, (count + per_block - 1) / per_block));
  put_signal_kernel<<<blocks, threads, 0, stream>>>(
      reinterpret_cast<Word*>(to), reinterpret_cast<const Word*>(from), count,
      reinterpret_cast<std::uint64_t*>(flag), update, blocks_done);
}

void launched(std::string_view what) { check_cuda(cudaGetLastError(), what); }

template <class... Kernels>
void load_each(Kernels... each) {
  cudaFuncAttributes attributes;
  (check_cuda(cudaFuncGetAttributes(&attributes, each), "loading Sundog's kernels"), ...);
}

}  // namespace

void load() {
  load_each(atomic_kernel<unsigned>, atomic_kernel<std::uint64_t>, put_signal_kernel<uint4>,
            put_signal_kernel<unsigned>, wait_kernel<std::uint32_t>, wait_kernel<std::uint64_t>,
            meet_kernel, await_kernel, finish_kernel);
}

void put_signal(cudaStream_t stream, std::byte* to, const std::byte* from, std::size_t bytes,
                std::byte* flag, const Update& update, unsigned* blocks_done) {
  constexpr std::size_t longest_in_kernel = std::size_t{4} << 20;
  const std::size_t bits =
      reinterpret_cast<std::size_t>(to) | reinterpret_cast<std::size_t>(from) | bytes;
  if (bytes > longest_in_kernel || bits % sizeof(unsigned) != 0) {
    if (bytes > 0)
      check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "put_signal");
    bytes = 0;
  }
  const auto launch =
      bits % sizeof(uint4) == 0 ? launch_put_signal<uint4> : launch_put_signal<unsigned>;
  launch(stream, to, from, bytes, flag, update, blocks_done);
  launched("put_signal");
}

void atomic(cudaStream_t stream, std::byte* target, const Update& update, void* old) {
  if (update.bytes == 8) {
    atomic_kernel<<<1, 1, 0, stream>>>(reinterpret_cast<std::uint64_t*>(target), update,
                                       static_cast<std::uint64_t*>(old));
  } else {
    atomic_kernel<<<1, 1, 0, stream>>>(reinterpret_cast<unsigned*>(target), update,
                                       static_cast<unsigned*>(old));
  }
  launched("an atomic operation");
}

void wait_until(cudaStream_t stream, GpuWatch watch, const std::byte* flag,
                const Condition& condition, int peer) {
  if (condition.bytes == 8) {
    wait_kernel<<<1, 1, 0, stream>>>(watch, reinterpret_cast<const std::uint64_t*>(flag), condition,
                                     peer);
  } else {
    wait_kernel<<<1, 1, 0, stream>>>(watch, reinterpret_cast<const std::uint32_t*>(flag), condition,
                                     peer);
  }
  launched("wait_until");
}

void meet(cudaStream_t stream, GpuWatch watch, const GpuGathering& gathering) {
  meet_kernel<<<1, 32, 0, stream>>>(watch, gathering);
  launched("barrier");
}

void await_turn(cudaStream_t stream, const Turn& turn) {
  await_kernel<<<1, 1, 0, stream>>>(turn);
  launched("waiting for a channel");
}

void finish_turn(cudaStream_t stream, const Turn& turn) {
  finish_kernel<<<1, 1, 0, stream>>>(turn);
  launched("signalling a channel");
}

}  // namespace sundog::detail::kernels
