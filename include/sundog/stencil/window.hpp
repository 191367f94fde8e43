#pragma once

#include <concepts>
#include <cstdint>
#include <cstdio>

#include <sundog/core/index.hpp>
#include <sundog/stencil/detail/joined_cells.hpp>
#include <sundog/stencil/detail/unroll.hpp>

namespace sundog {

inline constexpr int max_stencil_radius = 8;

namespace detail::inline stencil {

template <int Low, int High, bool Corners>
struct ShapeOf {
  static constexpr int low = Low;
  static constexpr int high = High;
  static constexpr int radius = Low > High ? Low : High;
  static constexpr bool corners = Corners;
  static_assert(Low >= 0 && High >= 0 && radius <= max_stencil_radius,
                "a stencil's radius is 0 to 8");
};

/// Which cell is being updated, and in which step.
template <int Rank>
struct CellSite {
  Index<Rank> index;
  std::int64_t step;
};

/// Throws the Error for a read that the shape doesn't allow. Leading axes that the rank lacks are
/// 0.
[[noreturn]] __attribute__((cold)) void fail_outside_shape(int rank, int low, int high,
                                                           bool corners, int plane, int row,
                                                           int column);

}  // namespace detail::inline stencil

/// Promises that an update reads along the axes only, at offsets from -Low to High. The shape's
/// radius is the larger of the two.
template <int Low, int High = Low>
struct Star : detail::ShapeOf<Low, High, false> {};

/// Lets an update read any cell whose offset is from -Low to High on every axis.
template <int Low, int High = Low>
struct Full : detail::ShapeOf<Low, High, true> {};

template <class S>
concept StencilShape = std::derived_from<S, detail::ShapeOf<S::low, S::high, S::corners>>;

/// What an update sees of one field: the cells around the one that it computes. Sundog makes
/// Windows, and one is valid only during the call that receives it.
template <class T, int Rank, int Radius>
class Window {
 public:
  using value_type = T;
  static constexpr int rank = Rank;
  static constexpr int radius = Radius;

  /// The cell at this offset. Offsets that are constants, or run through loops with constant
  /// bounds, let an engine keep the cells in registers; and one that lies outside the shape is then
  /// an error in any optimised build.
  template <std::integral... Offsets>
    requires(sizeof...(Offsets) == Rank)
  SUNDOG_INLINE const T& operator()(Offsets... offsets) const {
    const int by[Rank] = {static_cast<int>(offsets)...};
    return at(Rank > 1 ? by[0] : 0, Rank > 2 ? by[Rank / 2] : 0, by[Rank - 1]);
  }
  SUNDOG_INLINE const T& operator()(const Index<Rank>& offset) const {
    return at(Rank > 1 ? static_cast<int>(offset[0]) : 0,
              Rank > 2 ? static_cast<int>(offset[Rank / 2]) : 0,
              static_cast<int>(offset[Rank - 1]));
  }

  /// The global index of the cell, wrapped into the domain on periodic axes. At the end point of a
  /// staggered output, a field that has no such point gives its last one.
  SUNDOG_INLINE const Index<Rank>& index() const { return site_.index; }
  SUNDOG_INLINE std::int64_t index(int axis) const { return site_.index[axis]; }

  /// The number of the step that is being taken, counted from `first_step`.
  SUNDOG_INLINE std::int64_t step() const { return site_.step; }

  // For the engines. `plane(p)` points to the centre of plane p, of `planes` along axis 0.
  static constexpr int planes = Rank == 1 ? 1 : 2 * Radius + 1;

  template <class Plane>
  SUNDOG_INLINE Window(const Plane& plane, std::int64_t row_stride,
                       const detail::CellSite<Rank>& site, bool corners,
                       bool checked = SUNDOG_CHECKED)
      : row_stride_(row_stride), site_(site), corners_(corners), checked_(checked) {
    SUNDOG_UNROLL
    for (int p = 0; p < planes; ++p) planes_[p] = plane(p);
  }
  SUNDOG_INLINE Window(const detail::JoinedCells<T, Rank, Radius>& joined,
                       const detail::CellSite<Rank>& site, bool corners)
      : joined_(joined), site_(site), corners_(corners) {}

  /// Has reads checked against a shape that is narrower on one side.
  template <class Shape>
  SUNDOG_INLINE void keep_within() {
    low_ = Shape::low < Radius ? Shape::low : Radius;
    high_ = Shape::high < Radius ? Shape::high : Radius;
  }

 private:
  SUNDOG_INLINE const T& at(int plane, int row, int column) const {
    check(plane, row, column);
#ifndef __CUDA_ARCH__
    if constexpr (detail::StagedCell<T, Rank>::exists) {
      if (joined_.cells != nullptr) return joined_.at(corners_, plane, row, column);
    }
#endif
    return planes_[planes / 2 + plane][row * row_stride_ + column];
  }

  SUNDOG_INLINE bool is_far(int by) const {
    return static_cast<unsigned>(by + low_) > static_cast<unsigned>(low_ + high_);
  }

  SUNDOG_INLINE void check(int plane, int row, int column) const {
    const int axes_left = (plane != 0) + (row != 0) + (column != 0);
    const bool outside = is_far(plane) + is_far(row) + is_far(column) + (axes_left > 1) * !corners_;
#ifdef __CUDA_ARCH__
    if (!checked_ || !outside) return;
    printf("sundog: an update reads outside its declared shape\n");
    __trap();
    __builtin_unreachable();
#else
    // What the compiler can't decide costs nothing, because it isn't checked. Under a sanitizer it
    // needn't inline the update, and so might decide nothing.
    if ((SUNDOG_CHECKED || SUNDOG_DETAIL_SANITIZED || __builtin_constant_p(outside)) && outside) {
      detail::fail_outside_shape(Rank, low_, high_, corners_, Rank == 3 ? plane : 0,
                                 Rank == 2 ? plane : row, column);
    }
#endif
  }

  const T* planes_[planes] = {};
  std::int64_t row_stride_ = 0;
  detail::JoinedCells<T, Rank, Radius> joined_{};
  detail::CellSite<Rank> site_;
  bool corners_;
  bool checked_ = SUNDOG_CHECKED;
  std::uint8_t low_ = Radius;
  std::uint8_t high_ = Radius;
};

}  // namespace sundog
