#pragma once

#include <algorithm>
#include <tuple>

#include <sundog/exec/spaces.hpp>
#include <sundog/stencil/gpu_step.cuh>

// The interior of a pass on a GPU, with every level in registers.
//
// A warp marches along a strip of 32 vectors. Each plane that it reads lets level 1 advance by a
// plane, that lets level 2 advance, and so on; only the last level is stored. Columns come from
// neighbouring lanes by shuffles and, in 3D, rows from neighbouring warps through shared memory.
// Nothing comes from beyond the strip, so its edges spoil by one radius at each level, and strips
// overlap by that margin.
namespace sundog::detail {

/// Chooses the vector and the depth from the registers that a level of this update takes.
template <class U>
struct StreamDesign {
  static constexpr int radius = U::radius;
  static constexpr int warps = U::rank == 3 ? 16 : 4;  ///< rows of a block; in 2D, strips
  static constexpr int register_budget = U::rank == 3 ? 24 : 96;

  static constexpr int depth_with(int cells) {
    const int columns = cells + (U::corners ? 2 * radius : 0);
    const int words = std::max(U::outputs, (U::output_bytes + 3) / 4);
    const int by_registers = register_budget / (2 * radius * columns * words);
    const int by_margin = (U::rank == 3 ? warps / 5 : 32 * cells / 16) / radius;
    const int by_shared =
        U::rank == 3 ? 96 * 1024 / (2 * warps * 32 * cells * U::output_bytes) : 99;
    return std::min({by_registers, by_margin, by_shared});
  }

  static constexpr bool exists = U::rank == 2 || (U::rank == 3 && !U::corners);
  static constexpr int vector_cells = [] {
    if (radius == 0) return 1;
    int best = 4;
    for (const int cells : {2, 1}) {
      if (depth_with(cells) > depth_with(best)) best = cells;
    }
    return best;
  }();
  static constexpr int depth = [] {
    if (!exists || radius == 0) return 0;
    return depth_with(vector_cells) < 2 ? 0 : depth_with(vector_cells);
  }();

  /// In 3D, each level's middle plane of all states; twice, so that one barrier a plane is enough.
  static constexpr int plane_cells = warps * 32 * vector_cells;
  static constexpr int shared_bytes = U::rank == 3 ? 2 * depth * plane_cells * U::output_bytes : 0;

  template <class W>
  using Level = Neighbourhood<W, vector_cells, U::corners, 2 * radius + 1>;
  template <class T>
  using Plane = CellVector<T, vector_cells>;
};

template <class U>
struct StreamLaunch {
  Index<3> corner;  ///< of the owned cells, from which all else is counted
  StepExtents owned;
  StepExtents from;  ///< the box to compute
  StepExtents to;
  std::int64_t step;
  int depth;
  int margin;
  int planes_per_march;
  int strips;
  int row_blocks;
  DeviceCells inputs[U::inputs];
  DeviceCells outputs[U::outputs];
};

/// One thread's march.
template <class U>
class Stream {
  using Design = StreamDesign<U>;
  using Planes = typename U::template PerOutput<Design::template Plane>;
  using Level = typename U::template PerInput<Design::template Level>;
  static constexpr int V = Design::vector_cells;
  static constexpr int R = U::radius;

 public:
  __device__ __forceinline__ Stream(const typename U::Functor& f, const StreamLaunch<U>& launch)
      : f_(f), launch_(launch) {}

  __device__ __forceinline__ void run() {
    const int unit = U::rank == 3 ? blockIdx.x : blockIdx.x * Design::warps + threadIdx.y;
    const int band = unit / launch_.strips;
    const int first = launch_.from.planes + band / launch_.row_blocks * launch_.planes_per_march;
    const int last = min(first + launch_.planes_per_march, launch_.to.planes);
    if (first >= last) return;
    const int stored_cells = locate(unit % launch_.strips, band % launch_.row_blocks);

    // Reads run some planes ahead of their use, to hide the memory's latency.
    constexpr int ahead = U::rank == 3 ? 2 : 3;
    const int lag = launch_.depth * R;
    Planes coming[ahead];
    SUNDOG_UNROLL
    for (int k = 0; k < ahead; ++k) coming[k] = fetch(first - lag + k);

    // Unrolled so that planes move through a level by renaming, and not by copying.
    constexpr int unrolled = 2 * R + 1;
    for (int start = first - lag; start < last + lag; start += unrolled) {
      SUNDOG_UNROLL
      for (int phase = 0; phase < unrolled; ++phase) {
        const int front = start + phase;
        Planes planes = coming[0];
        SUNDOG_UNROLL
        for (int k = 1; k < ahead; ++k) coming[k - 1] = coming[k];
        coming[ahead - 1] = fetch(front + ahead);
        advance_levels(planes, front);
        if (stored_cells > 0 && front - lag >= first && front - lag < last) {
          store(planes, front - lag, stored_cells);
        }
      }
    }
  }

 private:
  /// Sets the thread's row and column, and returns how many of its cells it is to store. Threads
  /// that hang over the owned cells repeat the last ones, so that they read only real data.
  __device__ __forceinline__ int locate(int strip, int row_block) {
    const int offset = threadIdx.x * V;
    const int column = strip * (32 * V - 2 * launch_.margin) + offset;
    const int columns = static_cast<int>(launch_.owned.columns);
    column_ = min(column, (columns - 1) / V * V);
    bool stores = offset >= launch_.margin && offset < 32 * V - launch_.margin;
    if constexpr (U::rank == 3) {
      const int margin = launch_.from.rows;
      const int warp = threadIdx.y;
      const int row = row_block * (Design::warps - 2 * margin) + warp;
      row_ = min(row, launch_.owned.rows - 1);
      stores = stores && warp >= margin && warp < Design::warps - margin && row < launch_.to.rows;
    }
    return stores ? static_cast<int>(launch_.to.columns) - column : 0;
  }

  template <int I>
  __device__ __forceinline__ const std::byte* address(Int<I>, int plane) const {
    return launch_.inputs[I].template at<typename U::template Input<I>>(plane, row_, column_);
  }

  __device__ __forceinline__ Planes fetch(int plane) const {
    Planes planes;
    static_for<U::outputs>([&](auto s) {
      std::get<s>(planes) =
          std::get<s>(planes).fetch(address(s, min(plane, launch_.owned.planes - 1)));
    });
    return planes;
  }

  __device__ __forceinline__ void store(const Planes& planes, int plane, int cells) const {
    static_for<U::outputs>([&](auto s) {
      std::get<s>(planes).store(
          launch_.outputs[s].template at<typename U::template Output<s>>(plane, row_, column_),
          cells);
    });
  }

  /// Feeds plane `front` of level 0 in, and leaves the newest plane of the last level in `planes`.
  __device__ __forceinline__ void advance_levels(Planes& planes, int front) {
    SUNDOG_UNROLL
    for (int t = 0; t < Design::depth; ++t) {
      static_for<U::outputs>([&](auto s) { std::get<s>(levels_[t]).advance(); });
    }
    if constexpr (U::rank == 3) share_rows(front);
    SUNDOG_UNROLL
    for (int t = 0; t < Design::depth; ++t) {
      if (t >= 2 && t >= launch_.depth) break;
      Level& level = levels_[t];
      static_for<U::outputs>([&](auto s) {
        auto& near = std::get<s>(level);
        near.set(near.newest, 0, std::get<s>(planes));
        near.shuffle_sides(U::corners ? near.newest : near.middle);
        if constexpr (U::rank == 3) take_rows(s, t, front);
      });
      // While the march warms up, the plane may lie before the owned cells; its result is dropped.
      const int plane = max(0, min(front - (t + 1) * R, launch_.owned.planes - 1));
      fetch_coefficients(level, plane);
      SUNDOG_UNROLL
      for (int v = 0; v < V; ++v) {
        const int column = min(column_ + v, static_cast<int>(launch_.owned.columns) - 1);
        const auto site = site_in<U::rank>(launch_.corner, plane, row_, column, launch_.step + t);
        U::run(
            f_, [&](auto i) { return std::get<i>(level).window(v, site); },
            [&](auto s, const auto& value) { std::get<s>(planes).cells[v] = value; });
      }
    }
  }

  /// Coefficients don't change, so each level reads its own from the caches.
  __device__ __forceinline__ void fetch_coefficients(Level& level, int plane) const {
    static_for<U::inputs - U::outputs>([&](auto c) {
      constexpr Int<U::outputs + c> i;
      auto& near = std::get<i>(level);
      constexpr int radius = U::template WindowAt<i>::radius;
      SUNDOG_UNROLL
      for (int by = -radius; by <= radius; ++by) {
        const std::byte* own = address(i, plane + by);
        near.set(R + by, 0, CellVector<typename U::template Input<i>, V>::fetch(own));
        if (U::corners || by == 0) near.fetch_around(R + by, own, launch_.inputs[i].row_bytes);
      }
    });
  }

  template <int S>
  __device__ __forceinline__ static std::byte* shared_row(Int<S>, int t, int front, int warp) {
    extern __shared__ uint4 shared[];
    int before = 0;
    static_for<S>([&](auto s) { before += sizeof(typename U::template Output<s>); });
    const int plane = (front & 1) * Design::depth + t;
    return reinterpret_cast<std::byte*>(shared) +
           (plane * U::output_bytes + before) * Design::plane_cells +
           (warp * 32 + threadIdx.x) * V * sizeof(typename U::template Output<S>);
  }

  __device__ __forceinline__ void share_rows(int front) {
    SUNDOG_UNROLL
    for (int t = 0; t < Design::depth; ++t) {
      static_for<U::outputs>([&](auto s) {
        auto& near = std::get<s>(levels_[t]);
        if (near.radius > 0) near.get(near.middle).store(shared_row(s, t, front, threadIdx.y));
      });
    }
    __syncthreads();
  }

  template <int S>
  __device__ __forceinline__ void take_rows(Int<S> s, int t, int front) {
    auto& near = std::get<S>(levels_[t]);
    constexpr int radius = U::template WindowAt<S>::radius;
    SUNDOG_UNROLL
    for (int by = -radius; by <= radius; ++by) {
      if (by == 0) continue;
      const int warp = max(0, min(static_cast<int>(threadIdx.y) + by, Design::warps - 1));
      near.set(near.middle, by,
               CellVector<typename U::template Output<S>, V>::load(shared_row(s, t, front, warp)));
    }
  }

  const typename U::Functor& f_;
  const StreamLaunch<U>& launch_;
  int row_ = 0;
  int column_ = 0;
  Level levels_[Design::depth] = {};
};

template <class U>
__global__ void __launch_bounds__(32 * StreamDesign<U>::warps, 1)
    stream_kernel(const __grid_constant__ typename U::Functor f,
                  const __grid_constant__ StreamLaunch<U> launch) {
  Stream<U>(f, launch).run();
}

template <class U>
void gpu_stream(const void* functor, const GpuSweep& sweep) {
  using Design = StreamDesign<U>;
  constexpr int rank = U::rank;
  constexpr auto what = "launching a stencil's pass";
  const Index<3>& corner = sweep.owned.low;
  StreamLaunch<U> launch{.corner = corner,
                         .owned = StepExtents::of(sweep.owned.extents(), rank),
                         .from = StepExtents::of(sweep.box.low - corner, rank),
                         .to = StepExtents::of(sweep.box.high - corner, rank),
                         .step = sweep.step,
                         .depth = sweep.depth,
                         .margin = sweep.margin};
  for (int i = 0; i < U::inputs; ++i) launch.inputs[i] = {sweep.inputs[i], corner, rank};
  for (int o = 0; o < U::outputs; ++o) launch.outputs[o] = {sweep.outputs[o], corner, rank};
  launch.strips = divide_up(sweep.box.extent(2), 32 * Design::vector_cells - 2 * sweep.margin);
  launch.row_blocks =
      rank == 3 ? divide_up(sweep.box.extent(1), Design::warps - 2 * launch.from.rows) : 1;

  const cudaStream_t stream = Cuda{}.stream();
  if (Design::shared_bytes > 0) {
    check_cuda(cudaFuncSetAttribute(stream_kernel<U>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    Design::shared_bytes),
               what);
  }
  int blocks_at_once = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                 &blocks_at_once, stream_kernel<U>, 32 * Design::warps, Design::shared_bytes),
             what);

  // Marches are long, so that warming up costs little, and as many as fill whole waves of the GPU.
  constexpr int units_per_block = rank == 3 ? 1 : Design::warps;
  const std::int64_t wave = std::int64_t{blocks_at_once} * sweep.multiprocessors * units_per_block;
  const std::int64_t abreast = std::int64_t{launch.strips} * launch.row_blocks;
  const std::int64_t planes = sweep.box.extent(march_axis(rank));
  const std::int64_t waves = divide_up(abreast * divide_up(planes, (rank == 3 ? 128 : 384)), wave);
  launch.planes_per_march = divide_up(planes, std::max<std::int64_t>(1, waves * wave / abreast));
  const std::int64_t units = abreast * divide_up(planes, launch.planes_per_march);

  stream_kernel<U>
      <<<divide_up(units, units_per_block), dim3(32, Design::warps), Design::shared_bytes,
         stream>>>(*static_cast<const typename U::Functor*>(functor), launch);
  check_cuda(cudaGetLastError(), what);
}

}  // namespace sundog::detail
