#pragma once

#include <array>
#include <cstdint>

#include <sundog/stencil/window.hpp>

// The point updates of `sundog solve`. The order of each sum is part of the results' bits.
namespace sundog::cli {

/// A cell's height: the cell itself, or the first of its two numbers.
template <class T>
SUNDOG_INLINE T height(T cell) {
  return cell;
}
template <class T>
SUNDOG_INLINE T height(std::array<T, 2> cell) {
  return cell[0];
}

/// The sum of the axis neighbours, axis 0 first and low before high, less 2 * Rank times the
/// centre.
template <class Cell, int Rank>
SUNDOG_INLINE auto laplacian(const Window<Cell, Rank, 1>& u) {
  if constexpr (Rank == 1) {
    return height(u(-1)) + height(u(1)) - 2 * height(u(0));
  } else if constexpr (Rank == 2) {
    return height(u(-1, 0)) + height(u(1, 0)) + height(u(0, -1)) + height(u(0, 1)) -
           4 * height(u(0, 0));
  } else {
    return height(u(-1, 0, 0)) + height(u(1, 0, 0)) + height(u(0, -1, 0)) + height(u(0, 1, 0)) +
           height(u(0, 0, -1)) + height(u(0, 0, 1)) - 6 * height(u(0, 0, 0));
  }
}

template <class Cell, int Rank>
SUNDOG_INLINE Cell centre(const Window<Cell, Rank, 1>& u) {
  if constexpr (Rank == 1) {
    return u(0);
  } else if constexpr (Rank == 2) {
    return u(0, 0);
  } else {
    return u(0, 0, 0);
  }
}

template <class T, int Rank>
struct Heat {
  T alpha;
  SUNDOG_INLINE T operator()(const Window<T, Rank, 1>& u) const {
    return centre(u) + alpha * laplacian(u);
  }
};

/// The leapfrog scheme. A cell holds the height, and its change in the step before.
template <class T, int Rank>
struct Wave {
  using Cell = std::array<T, 2>;
  T alpha;  ///< the square of the Courant number
  SUNDOG_INLINE Cell operator()(const Window<Cell, Rank, 1>& u) const {
    // From rest, the first push lasts half a step; a whole one would cost an order of accuracy.
    const T push = u.step() == 0 ? alpha / 2 : alpha;
    const T change = centre(u)[1] + push * laplacian(u);
    return {centre(u)[0] + change, change};
  }
};

/// East, west, next row, previous row.
template <class T>
struct Jacobi {
  SUNDOG_INLINE T operator()(const Window<T, 2, 1>& u) const {
    return T{0.25} * (u(0, 1) + u(0, -1) + u(1, 0) + u(-1, 0));
  }
};

/// B3/S23 on cells that are 0 or 1.
struct Life {
  SUNDOG_INLINE std::uint8_t operator()(const Window<std::uint8_t, 2, 1>& u) const {
    const std::uint8_t neighbours =
        u(-1, -1) + u(-1, 0) + u(-1, 1) + u(0, -1) + u(0, 1) + u(1, -1) + u(1, 0) + u(1, 1);
    return (neighbours | u(0, 0)) == 3;  // three, or two and alive
  }
};

}  // namespace sundog::cli
