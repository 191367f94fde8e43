#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include <sundog/exec/deep_copy.hpp>

// Moves test values between vectors and Views of any space.
namespace sundog::test {

template <class T>
std::vector<T> counting(std::int64_t count, T first) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class Space = DefaultMemorySpace, class T>
View<T*, Space> view_of(const std::vector<T>& values) {
  View<T*, Space> view("values", values.size());
  deep_copy(view, View<const T*, HostSpace>(values.data(), values.size()));
  return view;
}

/// In row-major order.
template <AnyView V>
auto values_of(const V& view) {
  using T = typename V::non_const_value_type;
  std::vector<T> values(view.size());
  deep_copy(View<Dynamic<T, V::rank>, LayoutRight, HostSpace>(values.data(), view.extents()), view);
  return values;
}

}  // namespace sundog::test
