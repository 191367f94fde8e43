#pragma once

#include <cstddef>
#include <cstdint>

#include "grid/traffic.hpp"

// The inner loops of an exchange on the host. Their time goes on cache misses, so each prefetches
// its cache lines.
namespace sundog::detail::inline grid {

inline constexpr std::int64_t cache_line_bytes = 64;

/// Where the first element of a copy lies on both sides, one of which may be in a message.
struct CopyEnds {
  std::byte* to;
  const std::byte* from;
  const std::byte* reflections;  ///< as in Copy
};

/// Copies `elements.extents` elements, each a cell or a whole row.
using CopyLoop = void (*)(const Copy& elements, std::int64_t element_bytes, const CopyEnds* ends);

CopyLoop copy_loop(const Copy& elements, std::int64_t element_bytes);
/// A loop that takes two CopyEnds, for columns of one shape; null if these elements have none.
CopyLoop column_pair_loop(const Copy& elements, std::int64_t element_bytes);

/// Prefetches the first cache lines of a run of bytes for writing: a buffer that is only read now
/// may be packed into next.
void prefetch_start(const std::byte* run, std::int64_t bytes);

/// Combines each source cell of a copy into its target. The cells must be numbers.
void combine_cells(const Copy& copy, const std::byte* message, CellOp op);

}  // namespace sundog::detail::inline grid
