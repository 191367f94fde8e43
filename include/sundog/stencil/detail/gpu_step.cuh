#pragma once

#include <tuple>
#include <type_traits>

#include <sundog/stencil/detail/gpu_registers.cuh>

// One step on a GPU, straight from memory. A thread marches through a few planes with a vector of
// cells, and keeps the planes that it has read in registers; the cells beside its own come through
// the caches.
namespace sundog::detail::inline stencil {

/// What a marching thread holds of one input: its neighbourhood, in registers. `plane(by)` gives
/// the address of the thread's cells, `by` planes from those that it is computing.
template <class W, int V, bool Corners, Memory From>
struct RegisterReader {
  static constexpr int reach = W::planes / 2;

  /// Takes in one of the planes before the first that `take` will read.
  __device__ __forceinline__ void warm_up(const std::byte* own, std::int64_t row_bytes) {
    near.advance();
    near.set(near.newest, 0, CellVector<typename W::value_type, V>::template fetch<From>(own));
    if (Corners) near.fetch_around(near.newest, own, row_bytes);
  }
  template <class Plane>
  __device__ __forceinline__ void take(const Plane& plane, std::int64_t row_bytes) {
    warm_up(plane(reach), row_bytes);
    if (!Corners) near.fetch_around(near.middle, plane(0), row_bytes);
  }
  __device__ __forceinline__ W window(int column, const CellSite<W::rank>& site) {
    return near.window(column, site);
  }

  Neighbourhood<W, V, Corners, W::planes, From> near;
};

/// The same for an input that is too large for registers: the update reads it where it lies.
template <class W, bool Corners>
struct AddressReader {
  using T = typename W::value_type;

  __device__ __forceinline__ void warm_up(const std::byte*, std::int64_t) {}
  template <class Plane>
  __device__ __forceinline__ void take(const Plane& plane, std::int64_t row_bytes) {
    SUNDOG_UNROLL
    for (int p = 0; p < W::planes; ++p)
      planes[p] = reinterpret_cast<const T*>(plane(p - W::planes / 2));
    row_stride = row_bytes / std::int64_t{sizeof(T)};
  }
  __device__ __forceinline__ W window(int column, const CellSite<W::rank>& site) const {
    return W([&](int p) { return planes[p] + column; }, row_stride, site, Corners);
  }

  const T* planes[W::planes];
  std::int64_t row_stride;
};

/// A thread's cells in a single step.
template <class U, Memory From>
struct StepCells {
  static constexpr int V = step_vector_cells(U::largest_cell);

  template <class W>
  using Reader =
      std::conditional_t<stays_in_registers(U::rank, W::radius, U::corners,
                                            sizeof(typename W::value_type), V),
                         RegisterReader<W, V, U::corners, From>, AddressReader<W, U::corners>>;
  template <class T>
  using Vector = CellVector<T, V>;

  __device__ __forceinline__ void compute(const typename U::Functor& f, const StepLaunch& launch,
                                          int plane, int row, std::int64_t column) {
    SUNDOG_UNROLL
    for (int v = 0; v < V; ++v) {
      const std::int64_t inside = min(column + v, launch.extents.columns - 1);
      compute_cell(f, v, site_in<U::rank>(launch.corner, plane, row, inside, launch.step),
                   launch.ends);
    }
  }
  __device__ __forceinline__ void compute_cell(const typename U::Functor& f, int v,
                                               const CellSite<U::rank>& site,
                                               const StaggeredEnds& ends) {
    U::run(
        f, [&](auto i) { return std::get<i>(in).window(v, site_of(i, site, ends)); },
        [&](auto o, const auto& value) { std::get<o>(out).cells[v] = value; });
  }

  /// How many cells from `column` on an output keeps, up to `most`.
  __device__ __forceinline__ static int kept(const StepOutput& output, int plane, int row,
                                             std::int64_t column, int most = V) {
    if (U::outputs > 1 && (plane >= output.stored.planes || row >= output.stored.rows)) return 0;
    return static_cast<int>(min(output.stored.columns - column, std::int64_t{most}));
  }

  typename U::template PerInput<Reader> in;
  typename U::template PerOutput<Vector> out;
};

template <class U>
__global__ void __launch_bounds__(direct_step_threads(U::rank, U::radius))
    direct_step_kernel(const typename U::Functor f, const __grid_constant__ StepLaunch launch,
                       const __grid_constant__ PerField<DeviceCells, U::inputs> inputs,
                       const __grid_constant__ PerField<StepOutput, U::outputs> outputs) {
  using Cells = StepCells<U, Memory::global>;
  // In 2D, a block's further rows of threads take further planes.
  const unsigned slice = blockIdx.x / launch.column_blocks;
  const std::int64_t column =
      (std::int64_t{blockIdx.x % launch.column_blocks} * blockDim.x + threadIdx.x) * Cells::V;
  const int row = U::rank == 3 ? slice % launch.row_blocks * blockDim.y + threadIdx.y : 0;
  const int first = launch.planes_per_block *
                    (U::rank == 3 ? slice / launch.row_blocks : slice * blockDim.y + threadIdx.y);
  const int last = min(first + launch.planes_per_block, launch.extents.planes);
  if (column >= launch.extents.columns || row >= launch.extents.rows || first >= last) return;
  if (launch.cancelled != nullptr && *launch.cancelled) return;

  Cells cells;
  // The thread's cells in the current plane. Moving these on is cheaper than computing addresses.
  const std::byte* from[U::inputs];
  std::byte* to[U::outputs];
  static_for<U::outputs>([&](auto o) {
    to[o] = outputs[o].cells.template at<typename U::template Output<o>>(first, row, column);
  });
  static_for<U::inputs>([&](auto i) {
    from[i] = inputs[i].template at<typename U::template Input<i>>(first, row, column);
    constexpr int reach = U::template WindowAt<i>::planes / 2;
    SUNDOG_UNROLL
    for (int by = -reach; by < reach; ++by) {
      std::get<i>(cells.in).warm_up(from[i] + by * inputs[i].plane_bytes, inputs[i].row_bytes);
    }
  });

  // Given a constant and several inputs, nvcc starts some loads only when others have ended.
  const int ahead = U::inputs == 1 ? usual_planes_ahead : launch.planes_ahead;
  // Unrolled, planes move on by renaming, and a flux that two of them share is computed once.
  constexpr bool is_compact = U::radius == 1 || (U::radius == 2 && U::rank == 2 && !U::corners);
  constexpr int unrolled = U::rank > 1 && is_compact && U::output_bytes <= 16 ? 4 : 1;
#pragma unroll unrolled
  for (int plane = first; plane < last; ++plane) {
    static_for<U::inputs>([&](auto i) {
      const auto own = [&](int by) { return from[i] + by * inputs[i].plane_bytes; };
      std::get<i>(cells.in).take(own, inputs[i].row_bytes);
      if (U::rank == 3 && ahead > 0 && plane + ahead < last)
        prefetch_line(own(ahead + U::template WindowAt<i>::radius));
      from[i] += inputs[i].plane_bytes;
    });
    cells.compute(f, launch, plane, row, column);
    static_for<U::outputs>([&](auto o) {
      std::get<o>(cells.out).store(to[o], cells.kept(outputs[o], plane, row, column));
      to[o] += outputs[o].cells.plane_bytes;
    });
  }
}

}  // namespace sundog::detail::inline stencil
