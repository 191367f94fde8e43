#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <sundog/stencil/detail/gpu_jobs.hpp>
#include <sundog/stencil/detail/update.hpp>

// Cells in a GPU thread's registers. A thread computes V neighbouring cells of a row, and holds all
// that they depend on. Every loop here is unrolled, so the arrays never exist in memory, and the
// compiler drops whatever an update doesn't read.
namespace sundog::detail::inline stencil {

/// The widest word, up to 16 bytes, that divides Bytes.
template <std::size_t Bytes>
using WordFor = std::conditional_t<
    Bytes % 16 == 0, uint4,
    std::conditional_t<
        Bytes % 8 == 0, uint2,
        std::conditional_t<Bytes % 4 == 0, unsigned,
                           std::conditional_t<Bytes % 2 == 0, unsigned short, unsigned char>>>>;

/// Where a kernel reads from. It doesn't write what it reads in global memory.
enum class Memory { global, shared };

/// V cells that start at an aligned column.
template <class T, int V>
struct CellVector {
  using Word = WordFor<sizeof(T) * V>;
  static constexpr int words = sizeof(T) * V / sizeof(Word);

  template <Memory From = Memory::global>
  __device__ __forceinline__ static CellVector fetch(const std::byte* from) {
    // Not a bare array: nvcc merges those of inlined calls, and then cuts all alike into pieces.
    PerField<Word, words> raw;
    SUNDOG_UNROLL
    for (int w = 0; w < words; ++w) {
      const Word* word = reinterpret_cast<const Word*>(from) + w;
      raw.entries[w] = From == Memory::global ? __ldg(word) : *word;
    }
    CellVector vector;
    memcpy(vector.cells, &raw, sizeof raw);
    return vector;
  }
  __device__ __forceinline__ void store(std::byte* to) const {
    Word raw[words];
    memcpy(raw, cells, sizeof raw);
    SUNDOG_UNROLL
    for (int w = 0; w < words; ++w) reinterpret_cast<Word*>(to)[w] = raw[w];
  }
  /// Stores the first `count` cells.
  __device__ __forceinline__ void store(std::byte* to, int count) const {
    if (count >= V) return store(to);
    SUNDOG_UNROLL
    for (int v = 0; v < V - 1; ++v) {
      if (v < count) reinterpret_cast<T*>(to)[v] = cells[v];
    }
  }

  T cells[V];
};

/// Asks for a line to be brought into the second cache. Unlike a load, this holds no register.
__device__ __forceinline__ void prefetch_line(const std::byte* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

/// The cell of the lane `distance` further on; a lane at the warp's end gets its own.
template <class T>
__device__ __forceinline__ T from_lane(const T& cell, int distance) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &cell, sizeof cell);
  SUNDOG_UNROLL
  for (unsigned& word : words) {
    word =
        distance < 0 ? __shfl_up_sync(~0U, word, -distance) : __shfl_down_sync(~0U, word, distance);
  }
  T result;
  memcpy(&result, words, sizeof result);
  return result;
}

/// What V cells of a row see through a Window of type W. `Planes` may exceed the Window's, so that
/// fields of different radii can march in step; the middle plane is the cells' own.
template <class W, int V, bool Corners, int Planes = W::planes, Memory From = Memory::global>
struct Neighbourhood {
  using T = typename W::value_type;
  static constexpr int radius = W::radius;
  static constexpr int row_radius = W::rank == 3 ? radius : 0;
  static constexpr int middle = Planes / 2;
  static constexpr int newest = Planes - 1;
  static constexpr int columns = V + 2 * radius;

  /// Moves on by one plane. The newest is then to be filled.
  __device__ __forceinline__ void advance() {
    constexpr int rows_kept = Corners ? row_radius : 0;
    constexpr int columns_kept = Corners ? radius : 0;
    SUNDOG_UNROLL
    for (int plane = 0; plane < newest; ++plane) {
      SUNDOG_UNROLL
      for (int row = -rows_kept; row <= rows_kept; ++row) {
        SUNDOG_UNROLL
        for (int column = -columns_kept; column < V + columns_kept; ++column) {
          at(plane, row, column) = at(plane + 1, row, column);
        }
      }
    }
  }

  __device__ __forceinline__ T& at(int plane, int row, int column) {
    return cells[plane][(row_radius + row) * columns + radius + column];
  }

  /// Takes from `vector`, which starts at column `first`, the cells that are in reach.
  __device__ __forceinline__ void set(int plane, int row, const CellVector<T, V>& vector,
                                      int first = 0) {
    SUNDOG_UNROLL
    for (int v = 0; v < V; ++v) {
      if (first + v >= -radius && first + v < V + radius)
        at(plane, row, first + v) = vector.cells[v];
    }
  }
  __device__ __forceinline__ CellVector<T, V> get(int plane) {
    CellVector<T, V> vector;
    SUNDOG_UNROLL
    for (int v = 0; v < V; ++v) vector.cells[v] = at(plane, 0, v);
    return vector;
  }

  /// Reads the columns beside a row from memory; `own` points to that row's V cells.
  __device__ __forceinline__ void fetch_sides(int plane, int row, const std::byte* own) {
    constexpr int size = sizeof(T);
    if constexpr (radius == 1) {
      at(plane, row, -1) = CellVector<T, 1>::template fetch<From>(own - size).cells[0];
      at(plane, row, V) = CellVector<T, 1>::template fetch<From>(own + V * size).cells[0];
    } else {
      SUNDOG_UNROLL
      for (int first = V; first < V + radius; first += V) {
        set(plane, row, CellVector<T, V>::template fetch<From>(own - first * size), -first);
        set(plane, row, CellVector<T, V>::template fetch<From>(own + first * size), first);
      }
    }
  }

  /// Reads from memory what surrounds the thread's own cells in one plane.
  __device__ __forceinline__ void fetch_around(int plane, const std::byte* own,
                                               std::int64_t row_bytes) {
    SUNDOG_UNROLL
    for (int row = -row_radius; row <= row_radius; ++row) {
      if (row != 0) set(plane, row, CellVector<T, V>::template fetch<From>(own + row * row_bytes));
      if (row == 0 || Corners) fetch_sides(plane, row, own + row * row_bytes);
    }
  }

  /// Takes the columns beside one plane's cells from the neighbouring lanes.
  __device__ __forceinline__ void shuffle_sides(int plane) {
    SUNDOG_UNROLL
    for (int k = 0; k < radius; ++k) {
      at(plane, 0, V + k) = from_lane(at(plane, 0, k % V), 1 + k / V);
      at(plane, 0, -1 - k) = from_lane(at(plane, 0, V - 1 - k % V), -1 - k / V);
    }
  }

  __device__ __forceinline__ W window(int column, const CellSite<W::rank>& site) {
    return W([&](int p) { return &at(middle - W::planes / 2 + p, 0, column); }, columns, site,
             Corners);
  }

  T cells[Planes][(2 * row_radius + 1) * columns];
};

/// The CellSite of a cell, from its place in a box whose low corner is `corner`.
template <int Rank>
__device__ __forceinline__ CellSite<Rank> site_in(const Index<3>& corner, int plane, int row,
                                                  std::int64_t column, std::int64_t step) {
  CellSite<Rank> site{narrow<Rank>(corner), step};
  if constexpr (Rank > 1) site.index[0] += plane;
  if constexpr (Rank > 2) site.index[1] += row;
  site.index[Rank - 1] += column;
  return site;
}

/// The site as an input sees it, whose index stays within its own points.
template <int Rank>
__device__ __forceinline__ CellSite<Rank> site_of(int input, CellSite<Rank> site,
                                                  const StaggeredEnds& ends) {
  SUNDOG_UNROLL
  for (int axis = 3 - Rank; axis < 3; ++axis) {
    std::int64_t& index = site.index[axis - (3 - Rank)];
    if (index == ends.at[axis]) index -= ends.lacks(input, axis);
  }
  return site;
}

/// Adds to `sum` each (after - before)^2 of the numbers of a cell, in the arithmetic of Real.
template <class Real, class T>
__device__ __forceinline__ Real add_squared_change(Real sum, const T& after, const T& before) {
  using Number = typename Components<T>::type;
  SUNDOG_UNROLL
  for (unsigned n = 0; n * sizeof(Number) < sizeof(T); ++n) {
    const Real change = static_cast<Real>(reinterpret_cast<const Number*>(&after)[n]) -
                        static_cast<Real>(reinterpret_cast<const Number*>(&before)[n]);
    sum = fma(change, change, sum);
  }
  return sum;
}

/// Adds the values of a whole warp to `total`.
__device__ __forceinline__ void add_from_warp(double* total, double value) {
  SUNDOG_UNROLL
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

}  // namespace sundog::detail::inline stencil
