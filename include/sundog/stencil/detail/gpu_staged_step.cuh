#pragma once

#include <cuda_pipeline_primitives.h>

#include <tuple>

#include <sundog/stencil/detail/gpu_step.cuh>

// One step on a GPU, through shared memory. A block marches through the planes of a tile. They
// arrive by asynchronous copies of whole words, a few planes ahead, in a ring for each input.
//
// So loads coalesce whatever a cell's size. And since a block has read a plane before it writes it,
// the step can be taken in place. For other steps the direct kernel is faster.
namespace sundog::detail::inline stencil {

__device__ __forceinline__ std::byte* shared_memory() {
  extern __shared__ uint4 staged_words[];
  return reinterpret_cast<std::byte*>(staged_words);
}

/// A thread's share in filling the ring of one input, whose Window is W, and its view of that ring.
/// Each warp copies its own columns, in as many rows as the block leaves it. All that moves from
/// plane to plane is kept as a running value, since working it out would take longer than an
/// update.
template <class W, int V>
class PlaneRing {
  static constexpr int size = sizeof(typename W::value_type);
  static constexpr int word = word_bytes(aligned_cells * size);
  static constexpr int margin = (W::radius * size + word - 1) / word * word;
  static constexpr int row_radius = W::rank == 3 ? W::radius : 0;
  static constexpr int warp_bytes = warp_lanes * V * size;

 public:
  static constexpr int reach = W::planes / 2;

  /// The tile's first cell in `plane` is the first to be asked for; it has `rows` and `columns`.
  __device__ __forceinline__ void start(const StagedInput& input, int plane, int row,
                                        std::int64_t column, int rows, int columns) {
    const int lane = static_cast<int>(threadIdx.x % warp_lanes);
    const int warp_start = static_cast<int>(threadIdx.x / warp_lanes) * warp_bytes;
    const int first_byte = (warp_start == 0 ? -margin : warp_start) + lane * word;
    const bool is_last_warp = threadIdx.x + warp_lanes >= blockDim.x;
    const int row_end = (columns + W::radius) * size;
    const int own_row = W::rank == 3 ? static_cast<int>(threadIdx.y) : 0;
    bytes_ = (is_last_warp ? row_end : min(row_end, warp_start + warp_bytes)) - first_byte;
    rows_ = rows + 2 * row_radius - own_row;
    from_ =
        input.cells.template at<typename W::value_type>(plane, row + own_row - row_radius, column) +
        first_byte;
    to_ = input.corner + (own_row - row_radius) * input.row_bytes + first_byte;
    own_ = input.corner + own_row * input.row_bytes + static_cast<int>(threadIdx.x) * V * size;
  }

  /// Starts the copy of the next plane, if it is `wanted`. The ring has no room for the one after,
  /// so if that `follows` it is only brought into the second cache, which large cells would crowd.
  __device__ __forceinline__ void request(const StagedInput& input, bool wanted, bool follows) {
    const bool prefetches =
        !is_large_cell(size) && follows && threadIdx.x % (sector_bytes / word) == 0;
    const std::byte* from = from_;
    int to = to_;
#pragma unroll 1
    for (int rows = wanted ? rows_ : 0; rows > 0; rows -= static_cast<int>(blockDim.y)) {
      SUNDOG_UNROLL
      for (int at = 0; at < warp_bytes + 2 * margin; at += warp_lanes * word) {
        if (at < bytes_) __pipeline_memcpy_async(shared_memory() + to + at, from + at, word);
        if (at < bytes_ && prefetches) prefetch_line(from + at + input.cells.plane_bytes);
      }
      if (row_radius == 0) break;
      from += blockDim.y * input.cells.row_bytes;
      to += static_cast<int>(blockDim.y) * input.row_bytes;
    }
    from_ += input.cells.plane_bytes;
    to_ += move_on(input, requested_);
  }

  /// The thread's cells, `by` planes from the one that is being computed.
  __device__ __forceinline__ const std::byte* own_cells(const StagedInput& input, int by) const {
    const int back = (reach - by) * input.plane_bytes;
    return shared_memory() + own_ +
           (by < reach && back > newest_ ? input.ring_bytes - back : -back);
  }

  __device__ __forceinline__ void advance(const StagedInput& input) {
    own_ += move_on(input, newest_);
  }

 private:
  /// Returns by how much it has moved a place in the ring.
  __device__ __forceinline__ static int move_on(const StagedInput& input, int& place) {
    const int by = place + input.plane_bytes == input.ring_bytes ? -place : input.plane_bytes;
    place += by;
    return by;
  }

  const std::byte* from_;  ///< the thread's first word of the next plane to ask for
  int to_;                 ///< where that goes
  int bytes_;              ///< from that word to the end of the warp's part of a row
  int rows_;               ///< from that row to the last
  int own_;                ///< the thread's cells in the newest plane that has arrived
  int newest_ = 0;         ///< the ring's place of that plane
  int requested_ = 0;      ///< and of the next to ask for
};

template <class U>
class StagedMarch {
  using Cells = StepCells<U, Memory::shared>;
  static constexpr int V = Cells::V;
  static constexpr int reach = U::rank > 1 ? U::radius : 0;
  static constexpr int ahead = staged_planes_ahead(U::rank, U::largest_cell);
  template <class W>
  using Ring = PlaneRing<W, V>;

 public:
  using Inputs = PerField<StagedInput, U::inputs>;
  using Outputs = PerField<StepOutput, U::outputs>;

  __device__ __forceinline__ StagedMarch(const StepLaunch& launch, const Inputs& inputs,
                                         const Outputs& outputs)
      : launch_(launch), inputs_(inputs), outputs_(outputs) {
    const unsigned slice = blockIdx.x / launch.column_blocks;
    const std::int64_t tile_column =
        std::int64_t{blockIdx.x % launch.column_blocks} * blockDim.x * V;
    const int tile_row = U::rank == 3 ? slice % launch.row_blocks * blockDim.y : 0;
    first_ = launch.planes_per_block * (U::rank == 3 ? slice / launch.row_blocks : slice);
    last_ = min(first_ + launch.planes_per_block, launch.extents.planes);
    row_ = tile_row + (U::rank == 3 ? static_cast<int>(threadIdx.y) : 0);
    column_ = tile_column + threadIdx.x * V;

    const int rows = min(launch.extents.rows - tile_row, static_cast<int>(blockDim.y));
    const auto columns =
        static_cast<int>(min(launch.extents.columns - tile_column, std::int64_t{blockDim.x} * V));
    static_for<U::inputs>([&](auto i) {
      auto& ring = std::get<i>(rings_);
      ring.start(inputs[i], first_ - 2 * reach + ring.reach, tile_row, tile_column, rows, columns);
    });
    static_for<U::outputs>([&](auto o) {
      using T = typename U::template Output<o>;
      const std::int64_t column = column_ - (is_large_cell(sizeof(T)) ? lane() : 0);
      to_[o] = outputs[o].cells.template at<T>(first_, row_, column);
      const std::int64_t left =
          row_ < outputs[o].stored.rows ? outputs[o].stored.columns - column : 0;
      kept_[o] = static_cast<int>(
          max(std::int64_t{0}, min(left, std::int64_t{is_large_cell(sizeof(T)) ? warp_lanes : V})));
    });
  }

  __device__ __forceinline__ void run(const typename U::Functor& f) {
    const bool inside = column_ < launch_.extents.columns && row_ < launch_.extents.rows;
    const bool at_side = near_end(threadIdx.x, blockDim.x, launch_.edge_lanes) ||
                         (U::rank == 3 && near_end(threadIdx.y, blockDim.y, U::radius));
    int plane = first_ - 2 * reach;
    for (int k = 0; k < ahead; ++k) request(plane + k);

    Cells cells;
#pragma unroll 1
    for (; plane < first_; ++plane) {
      await(plane);
      static_for<U::inputs>([&](auto i) {
        auto& ring = std::get<i>(rings_);
        std::get<i>(cells.in).warm_up(ring.own_cells(inputs_[i], ring.reach), inputs_[i].row_bytes);
        ring.advance(inputs_[i]);
      });
    }
#pragma unroll 1
    for (; plane < last_; ++plane) {
      await(plane);
      static_for<U::inputs>([&](auto i) {
        auto& ring = std::get<i>(rings_);
        std::get<i>(cells.in).take([&](int by) { return ring.own_cells(inputs_[i], by); },
                                   inputs_[i].row_bytes);
        ring.advance(inputs_[i]);
      });
      if (inside) cells.compute(f, launch_, plane, row_, column_);
      // Another block reads the cells at a tile's edges.
      const bool at_edge = at_side || near_end(plane - first_, launch_.planes_per_block, reach);
      static_for<U::outputs>([&](auto o) { store(o, std::get<o>(cells.out), plane, at_edge); });
    }
  }

 private:
  __device__ __forceinline__ static int lane() {
    return static_cast<int>(threadIdx.x % warp_lanes);
  }
  __device__ __forceinline__ static bool near_end(int at, int count, int width) {
    return at < width || at >= count - width;
  }

  /// Starts the copy of each input's newest plane for the computing of `plane`.
  __device__ __forceinline__ void request(int plane) {
    static_for<U::inputs>([&](auto i) {
      auto& ring = std::get<i>(rings_);
      ring.request(inputs_[i],
                   (ring.reach == reach || plane >= first_ - 2 * ring.reach) && plane < last_,
                   plane + 1 < last_);
    });
    __pipeline_commit();
  }

  __device__ __forceinline__ void await(int plane) {
    __pipeline_wait_prior(ahead - 1);
    __syncthreads();  // also frees the place of the oldest plane
    request(plane + ahead);
  }

  template <int O, class T>
  __device__ __forceinline__ void store(Int<O>, const CellVector<T, V>& vector, int plane,
                                        bool at_edge) {
    const StepOutput& output = outputs_[O];
    const int count = U::outputs > 1 && plane >= output.stored.planes ? 0 : kept_[O];
    if constexpr (is_large_cell(sizeof(T))) {
      store_by_warp(to_[O], vector.cells[0], output.staging, count);
    } else {
      vector.store(to_[O] + (at_edge ? output.to_edges : 0), count);
    }
    to_[O] += output.cells.plane_bytes;
  }

  /// Stores the cells of a warp's first `count` lanes as consecutive words.
  template <class T>
  __device__ __forceinline__ static void store_by_warp(std::byte* to, const T& cell, int staging,
                                                       int count) {
    using Word = WordFor<aligned_cells * sizeof(T)>;
    const int warp_start = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x) - lane();
    T* waiting = reinterpret_cast<T*>(shared_memory() + staging) + warp_start;
    waiting[lane()] = cell;
    __syncwarp();
    constexpr int group_words = aligned_cells * sizeof(T) / sizeof(Word);
    const int groups = static_cast<int>(static_cast<unsigned>(count) / aligned_cells);
    SUNDOG_UNROLL
    for (int first = 0; first < warp_lanes / aligned_cells * group_words; first += warp_lanes) {
      const int word = first + lane();
      if (word < groups * group_words) {
        reinterpret_cast<Word*>(to)[word] = reinterpret_cast<const Word*>(waiting)[word];
      }
    }
    if (lane() >= groups * aligned_cells && lane() < count) reinterpret_cast<T*>(to)[lane()] = cell;
  }

  const StepLaunch& launch_;
  const Inputs& inputs_;
  const Outputs& outputs_;
  int first_;
  int last_;
  int row_;
  std::int64_t column_;
  typename U::template PerInput<Ring> rings_;
  std::byte* to_[U::outputs];  ///< in the plane that is being computed; for large cells, the warp's
  int kept_[U::outputs];       ///< how many cells are stored from there on
};

template <class U>
__global__ void __launch_bounds__(most_staged_threads(U::output_bytes), 1)
    staged_step_kernel(const __grid_constant__ typename U::Functor f,
                       const __grid_constant__ StepLaunch launch,
                       const __grid_constant__ PerField<StagedInput, U::inputs> inputs,
                       const __grid_constant__ PerField<StepOutput, U::outputs> outputs) {
  if (launch.cancelled != nullptr && *launch.cancelled) return;
  StagedMarch<U>(launch, inputs, outputs).run(f);
}

}  // namespace sundog::detail::inline stencil
