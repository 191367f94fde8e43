#pragma once

#include <cstdint>

#include <sundog/exec/gpu_tiling.hpp>

namespace sundog::detail {

/// The points of one tile that fall to the calling thread.
template <class Counter, int FastAxis, class AxisList>
class Strand;

template <class Counter, int FastAxis, int... Axis>
class Strand<Counter, FastAxis, std::integer_sequence<int, Axis...>> {
  static constexpr int rank = sizeof...(Axis);
  static constexpr int long_axis = rank == 1 ? 0 : nth_fastest<FastAxis>(1);

 public:
  __device__ Strand(const Box<rank>& box, const GpuTiling& tiling, std::uint32_t tile) {
    std::int64_t left;  // the points from this thread's first to the end of the long axis
    if constexpr (rank == 1) {
      step_bits_ = gpu_block_bits;
      const std::int64_t x = std::int64_t{tile} * (tiling.repeats << step_bits_) + threadIdx.x;
      first_[0] = static_cast<Counter>(box.low[0] + x);
      left = tiling.x_extent - x;
    } else {
      step_bits_ = tiling.y_bits;
      const int plane_bits = tiling.x_bits + tiling.y_bits;
      const std::uint32_t band = tiling.across.divide(tile);
      const std::uint32_t layer = rank > 2 ? tiling.down.divide(band) : 0;
      const std::int64_t x = (std::int64_t{tile - band * tiling.across.value} << tiling.x_bits) +
                             (threadIdx.x & ((1 << tiling.x_bits) - 1));
      const std::int64_t y =
          std::int64_t{band - layer * tiling.down.value} * (tiling.repeats << step_bits_) +
          ((threadIdx.x & ((1 << plane_bits) - 1)) >> tiling.x_bits);
      std::int64_t z =
          (std::int64_t{layer} << (gpu_block_bits - plane_bits)) + (threadIdx.x >> plane_bits);
      left = x < tiling.x_extent && z < tiling.z_extent ? tiling.y_extent - y : 0;
      first_[FastAxis] = static_cast<Counter>(box.low[FastAxis] + x);
      first_[long_axis] = static_cast<Counter>(box.low[long_axis] + y);
#pragma unroll
      for (int place = 2; place < rank; ++place) {
        const int axis = nth_fastest<FastAxis>(place);
        const std::int64_t rest = place + 1 < rank ? z / box.extent(axis) : 0;
        first_[axis] = static_cast<Counter>(box.low[axis] + z - rest * box.extent(axis));
        z = rest;
      }
    }
    const std::int64_t steps = (left + (1 << step_bits_) - 1) >> step_bits_;
    size_ = steps < tiling.repeats ? static_cast<int>(steps < 0 ? 0 : steps) : tiling.repeats;
  }

  __device__ int size() const { return size_; }

  /// Calls the body at this thread's point number `k`.
  template <class Body, class... Extra>
  __device__ __forceinline__ decltype(auto) call(const Body& body, int k, Extra&... extra) const {
    return body(coordinate<Axis>(k)..., extra...);
  }
  __device__ Index<rank> index(int k) const { return {coordinate<Axis>(k)...}; }

 private:
  template <int A>
  __device__ Counter coordinate(int k) const {
    return A == long_axis ? first_[A] + k * (1 << step_bits_) : first_[A];
  }

  Counter first_[rank];
  int step_bits_;
  int size_;
};

template <class Counter, int FastAxis, int Rank, class Body>
__global__ void __launch_bounds__(gpu_block_threads)
    for_each_kernel(const Box<Rank> box, const GpuTiling tiling, const Body body) {
  const Strand<Counter, FastAxis, Axes<Rank>> strand(box, tiling, blockIdx.x);
#pragma unroll 1
  for (int k = 0; k < strand.size(); ++k) strand.call(body, k);
}

template <class Counter, int FastAxis, int Rank, class Body>
void launch_for(const Cuda& exec, const Loop& loop, const Box<Rank>& box, const Body& body) {
  const GpuTiling tiling = tile_for_gpu<FastAxis>(loop, GpuWork::for_each, box);
  for_each_kernel<Counter, FastAxis>
      <<<tiling.tiles, gpu_block_threads, 0, exec.stream()>>>(box, tiling, body);
  check_launch(loop);
}

}  // namespace sundog::detail
