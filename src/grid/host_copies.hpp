#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "grid/traffic.hpp"

namespace sundog::detail {

/// A Copy between places that the host can reach, with its loop chosen once.
class HostCopy {
 public:
  explicit HostCopy(const Copy& copy);

  /// Whether its rows are so short that each visits another cache line for a few bytes.
  bool is_column() const;
  std::int64_t cells_per_element() const { return element_bytes_ / elements_.cell.bytes; }
  /// Roughly how many cache lines it visits.
  std::int64_t lines() const { return elements_.extents.product() * divide_up(element_bytes_, 64); }
  /// Its first cell outside the message.
  const std::byte* array_side() const {
    return elements_.to != nullptr ? elements_.to : elements_.from;
  }

  void run(std::byte* message) const;

 private:
  using Loop = void (*)(const Copy& copy, std::int64_t element_bytes, std::byte* to,
                        const std::byte* from);

  Copy elements_;  ///< in memory order, with a row as one element where rows are unbroken
  std::int64_t element_bytes_;
  Loop loop_;
  std::int64_t staged_bytes_ = 0;
};

/// Combines each source cell of a copy into its target. The cells must be numbers.
void combine_cells(const Copy& copy, const std::byte* message, CellOp op);

/// Copies that may be made in any order, each with the message that it belongs to.
///
/// Columns are cut into pieces, and all pieces run in the order of the array. The two ends of a row
/// usually share a cache line and a page, so that one visit then serves both faces.
class HostCopyList {
 public:
  /// `message` is a place in the list that `run` is given; it is unused by a local copy.
  void add(const Copy& copy, std::size_t message = 0);
  void sort();

  /// Whether this is a column that `add` would cut.
  static bool is_long_column(const Copy& copy) {
    return HostCopy(copy).is_column() && pieces_of(copy).size() > 1;
  }

  /// A long list uses the threads of the current instance.
  void run(std::span<std::byte* const> messages) const;

 private:
  struct Piece {
    HostCopy copy;
    std::size_t message;
  };

  static std::vector<Copy> pieces_of(const Copy& copy);

  std::vector<Piece> pieces_;
  std::int64_t lines_ = 0;
};

}  // namespace sundog::detail
