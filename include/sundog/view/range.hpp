#pragma once

#include <concepts>
#include <cstdint>

#include <sundog/core/macros.hpp>

namespace sundog {

/// The indices from `begin` up to, and not including, `end`.
struct Range {
  template <std::integral A, std::integral B>
  SUNDOG_INLINE constexpr Range(A from, B to)
      : begin(static_cast<std::int64_t>(from)), end(static_cast<std::int64_t>(to)) {}

  std::int64_t begin;
  std::int64_t end;
};

}  // namespace sundog
