#pragma once

#include <cstddef>
#include <cstdint>

#include "grid/traffic.hpp"

namespace sundog::detail {

/// A Copy between places that the host can reach, with its loop chosen once.
class HostCopy {
 public:
  explicit HostCopy(const Copy& copy);

  /// Large copies use the threads of the current instance.
  void run(std::byte* message) const;
  /// Combines each source cell into its target. The cells must be numbers.
  void combine(std::byte* message, CellOp op) const;

 private:
  using Loop = void (*)(const Copy& copy, std::int64_t element_bytes, std::byte* to,
                        const std::byte* from);

  void run_threaded(std::byte* to, const std::byte* from) const;

  Copy cells_;
  Copy elements_;  ///< the same, with a row as one element where rows are unbroken
  std::int64_t element_bytes_;
  Loop loop_;
  bool large_;
};

}  // namespace sundog::detail
