#pragma once

#include <sundog/exec/spaces.hpp>
#include <sundog/stencil/gpu_registers.cuh>

// A pass on a GPU with the levels of a tile in shared memory. Slower than streaming, but it takes
// any rank and shape, reads deep ghosts and applies the walls at every level. So it does the rim of
// a large block, and all of a small one.
namespace sundog::detail {

inline constexpr int tile_threads = 512;

/// Calls `body(i, j, k)`, counted from the low corner, for this thread's share of a tile's cells.
template <class Body>
__device__ __forceinline__ void for_tile_cells(const Box<3>& box, const Body& body) {
  const auto rows = static_cast<unsigned>(box.extent(1));
  const auto columns = static_cast<unsigned>(box.extent(2));
  const auto cells = static_cast<unsigned>(box.extent(0)) * rows * columns;
  // Dividing by a reciprocal is exact here: a tile has far fewer than 2^22 cells.
  const float per_row = __frcp_rn(static_cast<float>(columns));
  const float per_plane = __frcp_rn(static_cast<float>(rows));
  for (unsigned cell = threadIdx.x; cell < cells; cell += tile_threads) {
    const auto line = static_cast<unsigned>((static_cast<float>(cell) + 0.5F) * per_row);
    const auto plane = static_cast<unsigned>((static_cast<float>(line) + 0.5F) * per_plane);
    body(static_cast<int>(plane), static_cast<int>(line - plane * rows),
         static_cast<int>(cell - line * columns));
  }
}

/// Where the cells of a tile, with all that they depend on, lie in each of its buffers.
struct TileLayout {
  __device__ explicit TileLayout(const Box<3>& cells)
      : box(cells),
        row(static_cast<int>(cells.extent(2))),
        plane(row * static_cast<int>(cells.extent(1))) {}

  __device__ __forceinline__ int offset(int i, int j, int k) const {
    return i * plane + j * row + k;
  }
  __device__ __forceinline__ int offset(const Index<3>& index) const {
    const Index<3> local = index - box.low;
    return offset(static_cast<int>(local[0]), static_cast<int>(local[1]),
                  static_cast<int>(local[2]));
  }

  Box<3> box;
  int row;
  int plane;
};

/// Copies the cells that `array` and `box` share into a buffer, or out of it.
template <bool IntoTile, class T>
__device__ void copy_tile_cells(const Cells& array, const Box<3>& box, const TileLayout& layout,
                                T* buffer) {
  const Cells part = array.part(box);
  if (part.box.empty()) return;
  buffer += layout.offset(part.box.low);
  for_tile_cells(part.box, [&](int i, int j, int k) {
    T& outside = reinterpret_cast<T*>(part.data + i * part.strides[0] + j * part.strides[1])[k];
    T& inside = buffer[layout.offset(i, j, k)];
    (IntoTile ? inside : outside) = IntoTile ? outside : inside;
  });
}

template <class T>
__device__ __noinline__ void load_tile(const PassField& field, const Box<3>& box,
                                       const TileLayout& layout, T* buffer) {
#pragma unroll 1
  for (const Cells& part : field.level0) copy_tile_cells<true>(part, box, layout, buffer);
}

/// Gives the ghosts beyond the walls in `box` their values for the level in `buffer`.
template <class T>
__device__ __noinline__ void apply_tile_walls(const PassField& field, const Box<3>& box,
                                              const TileLayout& layout, T* buffer) {
  SUNDOG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
#pragma unroll 1
    for (int side = 0; side < 2; ++side) {
      const Box<3> ghosts = field.beyond_wall(box, axis, side);
      if (ghosts.empty()) continue;
      if (field.is_constant(axis, side)) {
        load_tile(field, ghosts, layout, buffer);
      } else {
        for_tile_cells(ghosts, [&](int i, int j, int k) {
          Index<3> index = ghosts.low + Index<3>(i, j, k);
          T& ghost = buffer[layout.offset(index)];
          index[axis] = field.image(axis, side, index[axis]);
          ghost = buffer[layout.offset(index)];
          if constexpr (cell_type<T>().scalar != Scalar::opaque) {
            if (field.walls[axis][side] != BoundaryKind::antimirror) return;
            apply_op(CellOp::reflect, cell_type<T>(), reinterpret_cast<std::byte*>(&ghost),
                     field.pivots[axis][side]);
          }
        });
      }
      __syncthreads();
    }
  }
}

/// Input I's buffer for a level. States have two, used in turn.
template <class U, int I>
__device__ __forceinline__ auto* tile_buffer(Int<I>, int level, int capacity) {
  extern __shared__ uint4 shared[];
  using T = typename U::template Input<I>;
  int before = I < U::outputs ? level % 2 * sizeof(T) : 0;
  static_for<I>(
      [&](auto i) { before += (i < U::outputs ? 2 : 1) * sizeof(typename U::template Input<i>); });
  return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(shared) + before * capacity);
}

template <class U>
__device__ __forceinline__ void step_tile(const typename U::Functor& f, const GpuTiles& pass,
                                          const TileLayout& layout, const Box<3>& box, int level) {
  constexpr int rank = U::rank;
  const int corner = layout.offset(box.low);
  const int plane_stride = rank == 3 ? layout.plane : layout.row;
  for_tile_cells(box, [&](int i, int j, int k) {
    const int at = corner + layout.offset(rank == 3 ? i : 0, j, k);
    CellSite<rank> site{narrow<rank>(box.low + Index<3>(i, j, k)), pass.step + level};
    SUNDOG_UNROLL
    for (int axis = 0; axis < rank; ++axis) {
      const std::int64_t period = pass.shape.period[3 - rank + axis];
      if (period > 0) site.index[axis] = wrapped(site.index[axis], period);
    }
    U::run(
        f,
        [&](auto input) {
          using W = typename U::template WindowAt<input>;
          const auto* centre = tile_buffer<U>(input, level, pass.capacity) + at;
          return W([&](int p) { return centre + (p - W::planes / 2) * plane_stride; }, layout.row,
                   site, U::corners);
        },
        [&](auto s, const auto& value) {
          tile_buffer<U>(s, level + 1, pass.capacity)[at] = value;
        });
  });
}

template <class U>
__global__ void __launch_bounds__(tile_threads)
    tile_kernel(const __grid_constant__ typename U::Functor f,
                const __grid_constant__ GpuTiles pass) {
  const Tile tile = pass.tiles[blockIdx.x];
  const TileLayout layout(pass.shape.widened(tile.box, pass.depth));
  const bool at_wall = !(intersection(layout.box, pass.shape.unwalled) == layout.box);
  static_for<U::inputs>([&](auto i) {
    load_tile(pass.fields[i], layout.box, layout, tile_buffer<U>(i, 0, pass.capacity));
  });
  __syncthreads();

  for (int level = 1; level <= pass.depth; ++level) {
    const Box<3> box = pass.shape.needed_for(tile.box, pass.depth - level);
    static_for<U::outputs>([&](auto s) {
      if (!at_wall || level == 1) return;
      apply_tile_walls(pass.fields[s], pass.shape.widened(box, 1), layout,
                       tile_buffer<U>(s, level - 1, pass.capacity));
    });
    step_tile<U>(f, pass, layout, box, level - 1);
    __syncthreads();
    static_for<U::outputs>([&](auto s) {
      if (tile.probe < 0 || s != pass.probes.state || threadIdx.x != 0) return;
      using T = typename U::template Output<s>;
      reinterpret_cast<T*>(pass.probes.first + (level - 1) * pass.probes.row_bytes)[tile.probe] =
          tile_buffer<U>(s, level, pass.capacity)[layout.offset(tile.box.low)];
    });
  }

  if (tile.probe >= 0) return;
  static_for<U::outputs>([&](auto s) {
    copy_tile_cells<false>(pass.fields[s].output, tile.box, layout,
                           tile_buffer<U>(s, pass.depth, pass.capacity));
  });
}

template <class U>
void gpu_tiles(const void* functor, const GpuTiles& pass) {
  constexpr auto what = "launching a stencil's tiles";
  const cudaStream_t stream = Cuda{}.stream();
  if (pass.shared_bytes > default_shared_bytes) {
    check_cuda(cudaFuncSetAttribute(tile_kernel<U>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    pass.shared_limit),
               what);
  }
  tile_kernel<U><<<pass.count, tile_threads, pass.shared_bytes, stream>>>(
      *static_cast<const typename U::Functor*>(functor), pass);
  check_cuda(cudaGetLastError(), what);
}

}  // namespace sundog::detail
