#pragma once

#include <cstddef>
#include <cstdint>

#include <sundog/stencil/detail/gpu_jobs.hpp>

// A fused pass on a GPU, as the host describes it to the kernel.
//
// A block marches through one tile, and keeps the values of a PassSchedule in rings of planes in
// its shared memory. The host has worked out all geometry, and leaves each tile a *program*: the
// operations of one round of the march. Planes, rows and columns count from the tile's origin.
namespace sundog::detail::inline stencil {

/// A ring in shared memory. Plane p lies in slot p modulo `slots`.
struct alignas(8) RingPlace {
  static constexpr int unit_bytes = 16;

  static constexpr RingPlace at(std::int64_t byte, std::int64_t slots) {
    return {static_cast<std::uint32_t>((std::int64_t{1} << 31) / slots + 1),
            static_cast<std::uint16_t>(byte / unit_bytes), static_cast<std::uint16_t>(slots)};
  }

  /// A multiplication divides exactly, while the plane times the slots is below 2^31.
  SUNDOG_INLINE int offset(int plane, int plane_bytes) const {
    const std::uint32_t doubled = 2 * plane;
    const auto turns = static_cast<int>(std::uint64_t{doubled} * per_slots >> 32);
    return start * unit_bytes + (plane - turns * slots) * plane_bytes;
  }

  std::uint32_t per_slots;  ///< in units of 2^-31
  std::uint16_t start;
  std::uint16_t slots;
};

/// In 3D all threads of an update are in the same planes. So in each round single threads work out
/// where those lie, and leave the others a *table* of their offsets: for each task, the planes of
/// the Windows and then those of the outputs.
struct alignas(16) TableEntry {
  static constexpr int per_load = 4;  ///< a task's entries start at a multiple of this

  RingPlace ring;
  int lag;
  int plane_bytes;
};

struct PlaneRange {
  SUNDOG_INLINE bool empty() const { return first >= last; }
  SUNDOG_INLINE PlaneRange within(int low, int high) const {
    return {first > low ? first : low, last < high ? last : high};
  }

  int first;
  int last;
};

/// What an operation is, and which planes it takes in each round.
struct alignas(16) TileTurn {
  enum class Kind : std::uint8_t {
    update,
    load,      ///< from memory, asynchronously
    store,     ///< to memory
    probe,     ///< a store whose address counts from the rows of the probes
    constant,  ///< a load of ghosts that never change, at once
    image,     ///< from a ring to a ring, perhaps through a reflection
  };
  /// What must come first: that all threads have ended what went before, or the loads too.
  enum class Wait : std::uint8_t { none, threads, loads };

  /// For the round that starts at `front`, and takes `band` planes.
  SUNDOG_INLINE PlaneRange own_planes(int front, int band) const {
    return PlaneRange{front - lag, front - lag + band}.within(first, last);
  }
  SUNDOG_INLINE PlaneRange planes(int front, int band) const {
    const PlaneRange own = own_planes(front, band);
    if (own.empty()) return own;
    return PlaneRange{own.first - before, own.last + after}.within(first_ghost, last_ghost);
  }

  Kind kind;
  Wait wait;
  // All threads take an update. Other operations come in *batches* that wait only before the first,
  // which says how many there are, and each goes to 2^warp_bits warps.
  std::uint8_t batch;
  std::uint8_t warp_bits;
  std::int16_t lag;
  std::int16_t first;
  std::int16_t last;
  // A wall goes by the planes of the task that it serves, and fills the ghosts that those reach.
  std::uint8_t before;
  std::uint8_t after;
  std::int16_t first_ghost;
  std::int16_t last_ghost;
};

/// A stage on a box of cells.
struct alignas(16) TileUpdate {
  std::uint8_t number;  ///< among the kernel's updates
  std::uint8_t step;    ///< of the pass
  std::uint8_t stage;
  /// Where the rings of its inputs start, which those of its outputs follow; in 3D, its loads from
  /// the table.
  std::uint8_t operands;
  std::int16_t functor;
  std::int16_t first_row;
  std::int16_t rows;
  std::int16_t first_column;
  std::int16_t last_column;
  // The cells beside the box may be spoilt, to store whole vectors, unless they are kept.
  bool keeps_before;
  bool keeps_after;
};

/// In each plane of a ring, some rows of `words`: the pieces that single threads move.
struct alignas(16) RingWords {
  RingPlace ring;
  int corner;  ///< from the start of a plane, in bytes
  int plane_bytes;
  int row_bytes;
  int word_bytes;
  int lane_bits;  ///< so many of a lane's number pick its word, and the others its row
  std::int16_t words;
  std::int16_t rows;
};

/// The other side of a load or a store.
struct alignas(16) MemoryWords {
  SUNDOG_INLINE std::uintptr_t at(int plane, int row, int byte) const {
    return corner + plane * plane_bytes + row * row_bytes + byte;
  }

  std::uintptr_t corner;  ///< as it would be in plane 0
  std::int64_t plane_bytes;
  std::int64_t row_bytes;
  bool is_one_cell;  ///< which the first cache then keeps
};

/// Where an image comes from.
struct alignas(16) ImageCells {
  static constexpr int same_plane = -1;

  RingPlace ring;
  int corner;
  int plane;
  const std::byte* reflection;
  const CellType* type;  ///< of a cell that is reflected
};

struct TileOperation {
  TileTurn turn;
  union {
    TileUpdate update;
    RingWords words;
  };
  union {
    MemoryWords memory;
    ImageCells image;
  };
};

struct FusedTile {
  Index<3> origin;
  int first_operation;
  int operations;
  int first_front;
  int end_front;
};

/// Those of all the blocks on a multiprocessor.
inline constexpr int fused_threads = 512;

/// With what it holds itself, this fills the 4 KiB that any GPU allows a kernel's arguments.
struct FusedLaunch {
  static constexpr int most_operands = 256;
  static constexpr int most_functor_bytes = 1792;

  const FusedTile* tiles;
  const TileOperation* operations;
  const TableEntry* table;
  const StaggeredEnds* ends;  ///< of each stage
  const bool* cancelled;      ///< as in StepLaunch
  std::byte* probe_rows;
  Index<3> period;
  std::int64_t step;
  int row_cells;
  int plane_cells;
  int band;
  // Shared memory starts with two tables, for the rounds in turn, and then a program that fits.
  int table_entries;
  int cached_operations;
  RingPlace operands[most_operands];
  alignas(16) std::byte functors[most_functor_bytes];
};

}  // namespace sundog::detail::inline stencil
