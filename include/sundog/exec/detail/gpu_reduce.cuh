#pragma once

#include <cstddef>
#include <cstdint>

#include <sundog/exec/combine.hpp>
#include <sundog/exec/detail/feed.hpp>
#include <sundog/exec/detail/gpu_block.cuh>
#include <sundog/exec/detail/gpu_exact_sum.cuh>
#include <sundog/exec/detail/gpu_loop.cuh>
#include <sundog/exec/detail/gpu_scratch.hpp>

namespace sundog::detail::inline exec {

template <class Where, class R, class Body, class ThreadPoints>
__device__ __forceinline__ void feed_on_gpu(BodyReturns<Where>, const R& reducer, const Body& body,
                                            const ThreadPoints& strand, int k,
                                            typename R::value_type& accumulator) {
  detail::add(reducer, accumulator, strand.call(body, k), location_of<Where>(strand.index(k)));
}

template <std::size_t... Place, class R, class Body, class ThreadPoints>
__device__ __forceinline__ void feed_on_gpu(BodyUpdates<std::index_sequence<Place...>>, const R&,
                                            const Body& body, const ThreadPoints& strand, int k,
                                            typename R::value_type& accumulator) {
  strand.call(body, k, slot<Place>(accumulator)...);
}

/// Hands over the accumulator itself.
template <class R>
__device__ void deliver(const R&, const typename R::value_type& total, typename R::value_type* to) {
  *to = total;
}

/// Hands over each result of a Combined reducer.
template <class R, std::size_t... Place, class... Result>
__device__ void deliver(const R& reducer, const typename R::value_type& total,
                        const TupleAt<std::index_sequence<Place...>, Result*...>& to) {
  const auto results = reducer.finish(total);
  ((*slot<Place>(to) = slot<Place>(results)), ...);
}

/// Each block reduces its tiles; the last to finish joins all their results, in a fixed order.
template <class Counter, int FastAxis, class Feed, int Rank, class R, class Body, class Destination>
__global__ void __launch_bounds__(gpu_block_threads)
    reduce_kernel(const Box<Rank> box, const GpuTiling tiling, const R reducer, const Body body,
                  GpuCounters* counters, typename R::value_type* partials, const Destination to) {
  constexpr int unrolled = sizeof(typename R::value_type) <= 32 ? 4 : 1;
  typename R::value_type mine = identity(reducer);
  for (std::uint32_t tile = blockIdx.x; tile < tiling.tiles; tile += gridDim.x) {
    const ThreadPoints<Counter, FastAxis, Axes<Rank>> strand(box, tiling, tile);
#pragma unroll unrolled
    for (int k = 0; k < strand.size(); ++k) feed_on_gpu(Feed{}, reducer, body, strand, k, mine);
  }
  join_block(reducer, mine);
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) partials[blockIdx.x] = mine;
    if (!is_last_block(&counters->finished_blocks)) return;
    reducer.init(mine);
#pragma unroll unrolled
    for (unsigned block = threadIdx.x; block < gridDim.x; block += gpu_block_threads) {
      reducer.join(mine, partials[block]);
    }
    join_block(reducer, mine);
  }
  if (threadIdx.x == 0) deliver(reducer, mine, to);
}

template <class>
inline constexpr bool is_exact_sum = false;
template <class Real>
inline constexpr bool is_exact_sum<ExactSumOf<Real>> = true;

/// Enqueues the reduction of a whole box, and calls `use` with the place in pinned memory where its
/// accumulator will be.
template <class Counter, int FastAxis, class Feed, int Rank, class R, class Body, class Use>
auto enqueue_reduce(const Cuda& exec, const Loop& loop, const Box<Rank>& box, const R& reducer,
                    const Body& body, const Use& use) {
  using Accumulator = typename R::value_type;
  const GpuTiling tiling = tile_for_gpu<FastAxis>(loop, GpuWork::reduce, box);
  const GpuScratch scratch(exec, is_exact_sum<R> ? 0 : tiling.blocks * sizeof(Accumulator),
                           sizeof(Accumulator));
  auto* const total = static_cast<Accumulator*>(scratch.result());
  if constexpr (is_exact_sum<R>) {
    exact_sum_kernel<Counter, FastAxis><<<tiling.blocks, gpu_block_threads, 0, exec.stream()>>>(
        box, tiling, body, scratch.counters(), total);
  } else {
    reduce_kernel<Counter, FastAxis, Feed><<<tiling.blocks, gpu_block_threads, 0, exec.stream()>>>(
        box, tiling, reducer, body, scratch.counters(),
        static_cast<Accumulator*>(scratch.partials()), total);
  }
  check_launch(loop);
  return use(total);
}

/// The accumulator of a whole box. Waits for the stream.
template <class Counter, int FastAxis, class Feed, int Rank, class R, class Body>
typename R::value_type launch_reduce(const Cuda& exec, const Loop& loop, const Box<Rank>& box,
                                     const R& reducer, const Body& body) {
  return enqueue_reduce<Counter, FastAxis, Feed>(exec, loop, box, reducer, body,
                                                 [&](const typename R::value_type* total) {
                                                   exec.fence();
                                                   return *total;
                                                 });
}

template <class R, class Result>
__global__ void finish_kernel(const R reducer, const typename R::value_type* total, Result* to) {
  *to = static_cast<Result>(detail::finish(reducer, *total));
}

/// Reduces a box into a place that the GPU can write, and doesn't wait.
template <class Counter, int FastAxis, class Feed, int Rank, class R, class Body, class Result>
void launch_reduce(const Cuda& exec, const Loop& loop, const Box<Rank>& box, const R& reducer,
                   const Body& body, Result* to) {
  enqueue_reduce<Counter, FastAxis, Feed>(
      exec, loop, box, reducer, body, [&](const typename R::value_type* total) {
        finish_kernel<<<1, 1, 0, exec.stream()>>>(reducer, total, to);
        check_launch(loop);
      });
}

/// Has `launch(scratch, places)` enqueue a kernel that stores each result at its place. Waits for
/// the stream only if the GPU can't write one of the targets itself.
template <std::size_t... Place, class Launch, class... Result>
void reduce_to_targets(std::index_sequence<Place...>, const Cuda& exec, const Loop& loop,
                       std::size_t partial_bytes, const Launch& launch,
                       const Target<Result>&... targets) {
  const GpuScratch scratch(exec, partial_bytes, sizeof(Tuple<Result...>));
  auto& relayed = *static_cast<Tuple<Result...>*>(scratch.result());
  launch(scratch, Tuple<Result*...>{
                      {gpu_reaches(targets.kind()) ? targets.data() : &slot<Place>(relayed)}...});
  check_launch(loop);
  if ((gpu_reaches(targets.kind()) && ...)) return;
  exec.fence();
  ((gpu_reaches(targets.kind()) ? void() : targets.store(slot<Place>(relayed))), ...);
}

/// Reduces a box into one target for each part of a Combined reducer.
template <class Counter, int FastAxis, std::size_t... Place, int Rank, class R, class Body,
          class... Result>
void launch_reduce_into(std::index_sequence<Place...> places, const Cuda& exec, const Loop& loop,
                        const Box<Rank>& box, const R& reducer, const Body& body,
                        const Target<Result>&... targets) {
  using Accumulator = typename R::value_type;
  using Feed = BodyUpdates<std::index_sequence<Place...>>;
  const GpuTiling tiling = tile_for_gpu<FastAxis>(loop, GpuWork::reduce, box);
  const auto launch = [&](const GpuScratch& scratch, const Tuple<Result*...>& to) {
    reduce_kernel<Counter, FastAxis, Feed><<<tiling.blocks, gpu_block_threads, 0, exec.stream()>>>(
        box, tiling, reducer, body, scratch.counters(),
        static_cast<Accumulator*>(scratch.partials()), to);
  };
  reduce_to_targets(places, exec, loop, tiling.blocks * sizeof(Accumulator), launch, targets...);
}

}  // namespace sundog::detail::inline exec
