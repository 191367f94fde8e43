#pragma once

#include <cstdint>

#include <sundog/exec/exact_sum.hpp>
#include <sundog/exec/gpu_block.cuh>
#include <sundog/exec/gpu_loop.cuh>
#include <sundog/exec/gpu_scratch.hpp>

// An ExactAccumulator is far too big for a thread's registers. Each thread keeps three doubles
// instead, and passes the rounding error of one on to the next. What even the third can't hold,
// which is rare unless the values span more than 30 decimal orders, goes to its block's words.
namespace sundog::detail {

/// The words of an ExactAccumulator in shared memory, where only 32-bit atomics are native.
struct SharedExactWords {
  __device__ void add(int word, std::int64_t amount) {
    const auto low = static_cast<unsigned>(amount);
    const bool carry = low != 0 && atomicAdd(&lows[word], low) + low < low;
    const unsigned high = static_cast<unsigned>(amount >> 32) + carry;
    if (high != 0) atomicAdd(&highs[word], high);
  }

  __device__ __noinline__ void add(double value) {
    split_double(value, [this](int word, std::int64_t amount) { add(word, amount); });
  }

  unsigned lows[exact_words];
  unsigned highs[exact_words];
};

class Expansion {
 public:
  __device__ explicit Expansion(SharedExactWords& overflow) : overflow_(overflow) {}

  __device__ __forceinline__ void add(double value) {
    // Infinities, NaNs and values whose sum might overflow can't go through the terms.
    if (fabs(value) < 0x1p960) {
      value = add_with_error(terms_[1], add_with_error(terms_[0], value));
      if (value == 0) return;
      value = add_with_error(terms_[2], value);
      if (value == 0) return;
    }
    overflow_.add(value);
  }

  /// Moves the terms of the whole warp to the block's words.
  __device__ void flush_warp() {
#pragma unroll 1
    for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
      double theirs[3];
      for (int k = 0; k < 3; ++k) theirs[k] = from_lane(terms_[k], threadIdx.x + distance);
      if (threadIdx.x % (2 * distance) != 0) continue;
      for (const double term : theirs) add(term);
    }
    if (threadIdx.x % warp_threads != 0) return;
    for (const double term : terms_) overflow_.add(term);
  }

 private:
  /// Knuth's two-sum: adds `value` to `sum`, and returns exactly what the rounding lost.
  __device__ __forceinline__ static double add_with_error(double& sum, double value) {
    const double before = sum;
    sum = before + value;
    const double taken = sum - before;
    return (before - (sum - taken)) + (value - taken);
  }

  SharedExactWords& overflow_;
  double terms_[3] = {};
};

/// Adds a block's words to the grid's. The last block hands the total over, and zeroes it.
__device__ inline void join_grid(SharedExactWords& block, GpuCounters* counters,
                                 ExactAccumulator* total) {
  __syncthreads();
  const unsigned word = threadIdx.x;
  if (word < exact_words) {
    // The upper half of a digit goes to the next, so that no number of blocks can overflow one.
    std::int64_t amount = block.lows[word];
    if (word > 0 && word < exact_digits) amount += static_cast<int>(block.highs[word - 1]);
    if (amount != 0) {
      atomicAdd(reinterpret_cast<unsigned long long*>(&counters->exact_words[word]), amount);
    }
  }
  if (!is_last_block(&counters->finished_blocks) || word >= exact_words) return;
  ExactWords::set(*total, word, counters->exact_words[word]);
  counters->exact_words[word] = 0;
}

template <class Counter, int FastAxis, int Rank, class Body>
__global__ void __launch_bounds__(gpu_block_threads)
    exact_sum_kernel(const Box<Rank> box, const GpuTiling tiling, const Body body,
                     GpuCounters* counters, ExactAccumulator* total) {
  __shared__ SharedExactWords block;
  if (threadIdx.x < exact_words) block.lows[threadIdx.x] = block.highs[threadIdx.x] = 0;
  __syncthreads();

  Expansion sum(block);
  for (std::uint32_t tile = blockIdx.x; tile < tiling.tiles; tile += gridDim.x) {
    const Strand<Counter, FastAxis, Axes<Rank>> strand(box, tiling, tile);
    constexpr int ahead = 4;  // the compiler won't move a load past the branches of an addition
    int k = 0;
#pragma unroll 1
    for (; k + ahead <= strand.size(); k += ahead) {
      double values[ahead];
#pragma unroll
      for (int j = 0; j < ahead; ++j) values[j] = static_cast<double>(strand.call(body, k + j));
#pragma unroll
      for (const double value : values) sum.add(value);
    }
#pragma unroll 1
    for (; k < strand.size(); ++k) sum.add(static_cast<double>(strand.call(body, k)));
  }
  sum.flush_warp();
  join_grid(block, counters, total);
}

}  // namespace sundog::detail
