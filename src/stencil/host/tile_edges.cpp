#include "stencil/host/tile_edges.hpp"

#include <algorithm>
#include <utility>

#include "grid/boxes.hpp"
#include "stencil/host/memory.hpp"

namespace sundog::detail::inline stencil {
namespace {

std::int64_t bytes_for(const Box<3>& box, int cell_bytes) {
  return round_up(box.size() * cell_bytes, cache_line_bytes);
}

void copy_rows(const Cells& to, const Cells& from, bool bypass_cache) {
  const Box<3>& box = from.box;
  for (std::int64_t i = box.low[0]; i < box.high[0]; ++i) {
    for (std::int64_t j = box.low[1]; j < box.high[1]; ++j) {
      const Index<3> first(i, j, box.low[2]);
      const std::int64_t bytes = box.extent(2) * from.strides[2];
      bypass_cache ? copy_past_cache(to.at(first), from.at(first), bytes)
                   : copy_run(to.at(first), from.at(first), bytes);
    }
  }
  if (bypass_cache) order_stores_past_cache();
}

}  // namespace

template <class Visit>
void TileEdges::for_each_tile(const Box<3>& box, const Visit& visit) {
  Box<3> places = intersection(box, block_);
  for (int axis = 0; axis < 3; ++axis) {
    places.low[axis] = (places.low[axis] - block_.low[axis]) / extents_[axis];
    places.high[axis] = divide_up(places.high[axis] - block_.low[axis], extents_[axis]);
  }
  for (std::int64_t i = places.low[0]; i < places.high[0]; ++i) {
    for (std::int64_t j = places.low[1]; j < places.high[1]; ++j) {
      for (std::int64_t k = places.low[2]; k < places.high[2]; ++k)
        visit(tiles_[(i * counts_[1] + j) * counts_[2] + k]);
    }
  }
}

TileEdges::TileEdges(const PassSchedule& schedule, const Index<3>& extents, bool bypass_cache)
    : block_(schedule.block()),
      extents_(extents),
      margins_(schedule.loaded_margins()),
      bypass_cache_(bypass_cache) {
  for (int axis = 0; axis < 3; ++axis)
    counts_[axis] = divide_up(block_.extent(axis), extents[axis]);
  tiles_ = std::vector<Tile>(counts_.product());
  for (int v = 0; v < std::ssize(schedule.program().variables); ++v) {
    if (schedule.stores_in_place(v)) variables_.push_back(v);
  }
  for (const Box<3>& tile : tiles(block_, extents)) {
    for_each_tile(margins_.around(tile), [](Tile& read) { ++read.readers; });
    std::int64_t bytes = 0;
    for (const Box<3>& edge : shell(tile, core_of(tile))) {
      for (const int variable : variables_)
        bytes += bytes_for(edge, schedule.program().variables[variable].field->cell_bytes());
    }
    buffer_bytes_ = std::max(buffer_bytes_, bytes);
  }
}

Box<3> TileEdges::core_of(const Box<3>& tile) const {
  Box<3> core = tile;
  for (int axis = 0; axis < 3; ++axis) {
    if (tile.low[axis] > block_.low[axis]) core.low[axis] += margins_.high[axis];
    if (tile.high[axis] < block_.high[axis]) core.high[axis] -= margins_.low[axis];
  }
  return core;
}

void TileEdges::begin_pass() {
  for (Tile& tile : tiles_) tile.readers_left.store(tile.readers, std::memory_order_relaxed);
}

const TileEdges::Buffer& TileEdges::open(const Box<3>& tile, std::span<const PassField> fields) {
  std::unique_ptr<Buffer> buffer;
  if (const std::scoped_lock lock(spares_mutex_); !spares_.empty()) {
    buffer = std::move(spares_.back());
    spares_.pop_back();
  }
  if (!buffer) {
    buffer = std::make_unique<Buffer>();
    buffer->memory =
        Allocation(MemoryKind::host, buffer_bytes_, "the edges of a tile", Initial::uninitialized);
  }
  buffer->core = core_of(tile);
  buffer->edges.clear();
  std::byte* next = buffer->memory.data();
  for (const Box<3>& edge : shell(tile, buffer->core)) {
    for (const int variable : variables_) {
      const PassField& field = fields[variable];
      const Box<3> box = intersection(edge, field.output.box);
      if (box.empty()) continue;
      buffer->edges.push_back({variable, Cells::packed(next, box, field.cell.bytes)});
      next += bytes_for(box, field.cell.bytes);
    }
  }
  const Buffer& opened = *buffer;
  for_each_tile(tile, [&](Tile& own) { own.buffer = std::move(buffer); });
  return opened;
}

void TileEdges::close(const Box<3>& tile, std::span<const PassField> fields) {
  for_each_tile(margins_.around(tile), [&](Tile& read) {
    // Pairs with itself: the last reader sees the buffer filled, and follows every other's loads.
    if (read.readers_left.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
    for (const auto& [variable, cells] : read.buffer->edges)
      copy_rows(fields[variable].output, cells, bypass_cache_);
    const std::scoped_lock lock(spares_mutex_);
    spares_.push_back(std::move(read.buffer));
  });
}

}  // namespace sundog::detail::inline stencil
