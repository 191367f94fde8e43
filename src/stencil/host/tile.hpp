#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "stencil/host/prefetcher.hpp"
#include "stencil/host/ring.hpp"
#include "stencil/host/tile_edges.hpp"
#include "stencil/host/tiling.hpp"
#include "stencil/pass/engine.hpp"

namespace sundog::detail::inline stencil {

/// A pass as each of its tiles sees it.
struct TileJob {
  const Pass& pass;
  PassKernels kernels;
  /// For each variable. A single step has an input's ghosts in `level0[0]`.
  std::span<const PassField> fields;
  std::span<const OwnedProbe> probes;
};

/// Advances one tile at a time through a whole pass, as its schedule says, in the cache of the
/// thread that owns it.
class HostTile {
 public:
  HostTile(const PassSchedule& schedule, const HostTiling& tiling);

  /// `edges` may be null if the pass stores nothing in place.
  void advance(const TileJob& job, const Box<3>& tile, const TileEdges::Buffer* edges);

  /// The rough sums of the measured steps, over all tiles since the caller last zeroed them.
  std::array<double, max_pass_depth>& changes() { return changes_; }

 private:
  using Task = PassSchedule::Task;

  /// Null if the value stays in memory.
  const HostRing* ring_of(int value) const {
    const std::optional<HostRing>& ring = rings_[schedule_.values()[value].ring];
    return ring ? &*ring : nullptr;
  }
  Box<3> planes_of(Box<3> box, std::int64_t first) const;

  void run_task(const TileJob& job, const Task& task, const Box<3>& box, Prefetcher& prefetcher);
  void compute_in_pieces(const TileJob& job, const Task& task, Box<3> box,
                         Prefetcher& prefetcher) const;
  void compute(const TileJob& job, const Task& task, const Box<3>& box,
               Prefetcher& prefetcher) const;
  void publish(const TileJob& job, int value, std::int64_t front) const;

  const PassSchedule& schedule_;
  Box<3> block_;
  Box<3> unwalled_;
  Index<3> period_;
  int march_;
  std::int64_t planes_;
  Index<3> indent_;  ///< from a ring's first cell to its tile's
  bool bypass_cache_;
  bool bypass_in_place_;
  std::vector<bool> in_place_;  ///< of each variable
  std::vector<std::optional<HostRing>> rings_;
  std::array<double, max_pass_depth> changes_{};

  // Of the tile that is being advanced.
  Box<3> tile_;
  const TileEdges::Buffer* edges_ = nullptr;
  bool at_wall_ = false;
  std::vector<OwnedProbe> probes_;
  std::vector<Cells> next_planes_;
};

}  // namespace sundog::detail::inline stencil
