#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "stencil/pass/schedule.hpp"

namespace sundog::detail::inline stencil {

/// Lets a pass store into the arrays that it loads from. A tile's *edges* are the cells that its
/// neighbours load. Their new values wait in a buffer until the last of those tiles is done.
class TileEdges {
 public:
  struct Edge {
    int variable;
    Cells cells;
  };
  struct Buffer {
    Allocation memory;
    Box<3> core;  ///< the rest of the tile, which is stored at once
    std::vector<Edge> edges;
  };

  /// For the tiles of these extents that `tiles` cuts the schedule's block into.
  TileEdges(const PassSchedule& schedule, const Index<3>& extents, bool bypass_cache);

  void begin_pass();

  // Any thread may call these, before and after it advances a tile.
  const Buffer& open(const Box<3>& tile, std::span<const PassField> fields);
  void close(const Box<3>& tile, std::span<const PassField> fields);

 private:
  struct Tile {
    int readers = 0;  ///< itself included
    std::atomic<int> readers_left;
    std::unique_ptr<Buffer> buffer;
  };

  Box<3> core_of(const Box<3>& tile) const;
  /// Calls `visit` with each Tile that has cells of `box`.
  template <class Visit>
  void for_each_tile(const Box<3>& box, const Visit& visit);

  Box<3> block_;
  Index<3> extents_;
  Index<3> counts_;
  Margins margins_;
  bool bypass_cache_;
  std::vector<int> variables_;
  std::int64_t buffer_bytes_ = 0;
  std::vector<Tile> tiles_;
  std::mutex spares_mutex_;
  std::vector<std::unique_ptr<Buffer>> spares_;
};

}  // namespace sundog::detail::inline stencil
