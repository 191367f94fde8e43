#pragma once

#include <cstdint>

#include <sundog/core/index.hpp>

namespace sundog::detail::python {

/// Shows a wall's arguments to a traced function as a Window of radius 0 would.
template <class T, int Rank>
struct Ghost {
  const T& operator()(auto... /*zeros*/) const { return image; }
  std::int64_t index(int axis) const { return place[axis]; }
  std::int64_t step() const { return time; }

  const T& image;
  const Index<Rank>& place;
  std::int64_t time;
};

template <class T, int Rank, class F>
struct WallFunction {
  T operator()(const T& image, const Index<Rank>& index, std::int64_t step) const {
    return f(Ghost<T, Rank>{image, index, step});
  }
  F f;
};

}  // namespace sundog::detail::python
