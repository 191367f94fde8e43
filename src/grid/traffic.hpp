#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <sundog/grid/detail/field_core.hpp>
#include <sundog/pe/detail/channel.hpp>

#include "grid/wall_cache.hpp"

// The plan of an exchange: which boxes of cells to copy into each message, out of each message, and
// within this PE. Both ends of a message derive its layout from the same boxes, so none is sent.
namespace sundog::detail::inline grid {

/// Whether loops over this kind of memory run on a GPU.
constexpr bool runs_on_gpu(MemoryKind kind) {
  return kind == MemoryKind::cuda || kind == MemoryKind::managed;
}

/// The kind of memory for the buffers and tables that serve fields of this kind.
constexpr MemoryKind working_kind(MemoryKind kind) {
  if (runs_on_gpu(kind)) return MemoryKind::cuda;
  return kind == MemoryKind::mock ? kind : MemoryKind::host;
}

/// A copy of `bytes` in memory of that kind.
Allocation upload(MemoryKind kind, std::span<const std::byte> bytes);

/// One box of cells to move. A null side lies in the message, at `message_offset`.
struct Copy {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  std::int64_t message_offset = 0;
  Index<3> extents;
  Index<3> to_strides;
  Index<3> from_strides;
  CellType cell;
  int reflection_count = 0;
  const std::byte* reflections = nullptr;  ///< to apply to each copied cell, in turn
  bool from_table = false;  ///< it reads a wall's values, which its target usually holds already

  /// Makes a ghost from its image. Each number is written once, and whole, since another copy may
  /// be making the same ghost: a call may name a field twice.
  SUNDOG_INLINE void reflect(std::byte* ghost, const std::byte* image) const {
    visit_scalar(cell, [&](auto zero) {
      using T = decltype(zero);
      for (int part = 0; part < cell.components; ++part) {
        T value = reinterpret_cast<const T*>(image)[part];
        for (int n = 0; n < reflection_count; ++n) {
          const T* scale = reinterpret_cast<const T*>(reflections) + 2 * n * cell.components + part;
          value = reflected(value, scale[0], scale[cell.components]);
        }
        reinterpret_cast<T*>(ghost)[part] = value;
      }
    });
  }
  /// Combines a ghost into the cell that it is made from.
  SUNDOG_INLINE void fold(CellOp op, std::byte* owner, const std::byte* ghost) const {
    fold_cell(op, cell, owner, ghost, reflections, reflection_count);
  }

  /// The same copy with its axes ordered so that the last runs most closely through the array.
  Copy in_memory_order() const;
  /// Whether its rows are unbroken runs of bytes on both sides, which need no arithmetic.
  bool has_plain_rows() const;
};

struct Message {
  int peer = 0;
  bool remote = false;  ///< the peer is on another node
  std::int64_t bytes = 0;
  std::vector<Copy> copies;
  Owner source;  ///< keeps alive what the last copy packs, if that is a field's own storage
};

struct Traffic {
  MemoryKind kind = MemoryKind::host;  ///< a working_kind
  std::vector<Message> sends;          ///< to other nodes first, since those take longest
  std::vector<Message> receives;       ///< in rank order
  std::vector<Copy> local;
  std::vector<Allocation> tables;  ///< the wall values that copies read
};

/// The ghosts that hold a wall's values need filling only once, as long as no one writes them.
enum class WhichGhosts { all, constant, changing };

/// One field's part in an exchange.
struct GhostRequest {
  using Wanted = std::function<std::vector<Box<3>>(int pe)>;

  const FieldCore* field = nullptr;
  Cells source;                ///< holds this PE's owned cells: the field's storage, or a stand-in
  Wanted wanted;               ///< the ghosts that a PE asks for
  std::vector<Cells> targets;  ///< holds each of the boxes that this PE wants
  WhichGhosts which = WhichGhosts::all;
  /// Unless null, a wall's function is called only for values that this lacks, and only by the PE
  /// whose cells lie at that part of the wall, which sends them to the others.
  WallCache* walls = nullptr;
};

/// The request to fill ghosts in the same array that holds the owned cells.
GhostRequest ghosts_in_place(const FieldCore& field, const Cells& cells,
                             GhostRequest::Wanted wanted);

enum class Flow {
  to_ghosts,
  to_owners,                ///< the reverse, for the ghosts that are images of owned cells
  to_owners_folding_walls,  ///< the same, and for the images in walls
};

/// Not collective. The fields must share a team and a working_kind.
Traffic plan_traffic(const std::vector<GhostRequest>& requests, Flow flow);

}  // namespace sundog::detail::inline grid
