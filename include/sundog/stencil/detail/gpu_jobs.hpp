#pragma once

#include <cstddef>
#include <cstdint>

#include <sundog/stencil/detail/jobs.hpp>

// The arguments of the GPU kernels, and the rules that they share with their compiled launchers.
// Each kernel takes the update, one of the structs here, and then arrays with an entry for each
// field.
namespace sundog::detail::inline stencil {

template <class T, int Count>
struct PerField {
  SUNDOG_INLINE const T& operator[](int field) const { return entries[field]; }
  T entries[Count];
};

inline constexpr int warp_lanes = 32;
/// The least that moves to or from a GPU's memory. To write less, it reads the rest first.
inline constexpr int sector_bytes = 32;

/// The cells of a row that one thread of a single step computes.
constexpr int step_vector_cells(int largest_cell) {
  return largest_cell <= 4 ? 4 : largest_cell <= 8 ? 2 : 1;
}

/// The rows of an array on a GPU start on a multiple of this many cells.
inline constexpr int aligned_cells = 4;

/// The widest word, up to 16 bytes, that divides a size.
constexpr int word_bytes(int bytes) { return bytes % 16 == 0 ? 16 : bytes & -bytes; }

/// Whether neighbouring threads that each move such a cell waste most of what they touch.
constexpr bool is_large_cell(int bytes) { return bytes > 16 && bytes != 32; }

/// Whether a thread keeps what it reads of an input in registers, from one plane to the next.
constexpr bool stays_in_registers(int rank, int radius, bool corners, int cell_bytes, int vector) {
  const int edge = 2 * radius + 1;
  const int cube = (rank > 1 ? edge : 1) * (rank > 2 ? edge : 1) * (vector + 2 * radius);
  return !is_large_cell(cell_bytes) && (!corners || cube * cell_bytes <= 512);
}

/// How many planes a staged step has on their way.
constexpr int staged_planes_ahead(int rank, int largest_cell) {
  return rank == 3 && is_large_cell(largest_cell) ? 1 : 2;
}

/// An array in device memory, addressed from the low corner of a kernel's box.
struct DeviceCells {
  template <class T>
  SUNDOG_INLINE std::byte* at(int plane, int row, std::int64_t column) const {
    return origin + plane * plane_bytes + row * row_bytes + column * std::int64_t{sizeof(T)};
  }

  std::byte* origin;
  std::int64_t plane_bytes;
  std::int64_t row_bytes;
};

struct StepExtents {
  int planes;
  int rows;
  std::int64_t columns;
};

/// A single step. Each block marches through some planes of a tile of rows and columns.
struct StepLaunch {
  Index<3> corner;
  StepExtents extents;
  std::int64_t step;
  StaggeredEnds ends;
  int planes_per_block;
  unsigned column_blocks;
  unsigned row_blocks;
  int planes_ahead;       ///< how far ahead a direct step prefetches, if at all
  int edge_lanes;         ///< in a step in place, those at each end of a tile's row that are edge
  const bool* cancelled;  ///< unless null, the kernel does nothing if it finds this set
};

struct StepOutput {
  DeviceCells cells;
  StepExtents stored;
  /// If not 0, the step is in place. The cells that another block reads then go this many bytes
  /// further, into an array of the same shape, until all blocks are done.
  std::int64_t to_edges;
  int staging;  ///< where in shared memory large cells wait to be stored in whole words
};

/// An input of a staged step, with its ring of planes in shared memory.
struct StagedInput {
  DeviceCells cells;
  int corner;  ///< the tile's first cell in the ring's first plane
  int row_bytes;
  int plane_bytes;
  int ring_bytes;
};

inline constexpr int usual_planes_ahead = 2;

/// A wide 3D update takes so many registers that smaller blocks fill the GPU better.
constexpr int direct_step_threads(int rank, int radius) {
  return rank == 3 && radius > 2 ? 128 : 256;
}
constexpr int most_staged_threads(int output_bytes) { return output_bytes > 96 ? 256 : 512; }

/// The interior of a pass.
struct RegisterPassLaunch {
  Index<3> corner;  ///< of the owned cells, from which all else is counted
  StepExtents owned;
  StepExtents from;  ///< the box to compute
  StepExtents to;
  std::int64_t step;
  int depth;
  int planes_per_march;
  int strips;
  int row_blocks;
  double* changes;  ///< unless null, each step adds its sum of (new - old)^2 here, roughly
};

// In 2D a block of a stream is one warp, so that the compiler knows that its lanes branch together.
constexpr int stream_warps(int rank) { return rank == 3 ? 16 : 1; }
constexpr int stream_rows_per_thread(int rank) { return rank == 3 ? 2 : 1; }

/// What a streaming kernel can do: a GPU pass with its levels in registers.
struct RegisterPassLimits {
  int depth = 0;         ///< 0 if the update has no such kernel
  int vector_cells = 1;  ///< margins are multiples of this
  int shared_bytes = 0;

  friend bool operator==(const RegisterPassLimits&, const RegisterPassLimits&) = default;
};

/// What one block of a GPU advances in its shared memory.
struct Tile {
  Box<3> box;
  int probe = -1;  ///< if not negative, the tile is one cell to record at each level, not to store
};

inline constexpr int tile_threads = 256;
inline constexpr int max_tile_depth = 32;

/// The shared memory that a block needs besides its tile.
constexpr int tile_geometry_bytes(int inputs, int states) {
  const int needed = 2048 + 288 * inputs + 256 * states;
  return needed < 8192 ? 8192 : needed;
}

/// A pass over tiles, which may touch walls and ghosts. The pointers are to device memory.
struct GpuTiles {
  PassShape shape;
  const PassField* fields;
  const Tile* tiles;
  int capacity;  ///< the most cells that a tile needs at level 0; a multiple of 16
  std::int64_t step;
  int depth;
  ProbeRows probes;
  double* changes;  ///< as in RegisterPassLaunch
};

/// The analysis kernel's shared memory has one array for each fact that the compiler couldn't rule
/// out, so its size, in these units, has a bit for each.
struct UpdateAnalysis {
  static constexpr int unit_bytes = 16;
  static constexpr int is_valid = 1;
  static constexpr int may_stay_in_shape = 2;
  /// For a candidate of OutputAliases. Some GPUs add 1 KiB of their own, so that bit is skipped.
  static constexpr int may_differ(int pair) { return pair < 4 ? 4 << pair : 8 << pair; }
};

/// An update's place in the kernel that fuses the stages of a list.
struct FusedUpdate {
  const void* kernel = nullptr;
  int number = 0;
  int functor_bytes = 0;

  friend bool operator==(const FusedUpdate&, const FusedUpdate&) = default;
};

/// The kernels of one update, as cudaLaunchKernel takes them. Those that it lacks are null.
struct GpuKernels {
  const void* analysis = nullptr;
  const void* direct_step = nullptr;
  const void* staged_step = nullptr;
  const void* tiles = nullptr;
  const void* stream = nullptr;          ///< always takes `limits.depth` steps
  const void* general_stream = nullptr;  ///< takes fewer too, and can measure their changes
  RegisterPassLimits limits;
  FusedUpdate fused;
};

}  // namespace sundog::detail::inline stencil
