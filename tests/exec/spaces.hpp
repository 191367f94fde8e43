#pragma once

#include <random>
#include <vector>

#include <gtest/gtest.h>

#include <sundog/exec.hpp>

#include "support/errors.hpp"

/// Defines a test whose body is a function of the execution space `Exec`. nvcc's build runs it on
/// Cuda, and the host compiler's on the others. It is a free function because a test's own body is
/// private, and may not hold a GPU lambda.
#define TEST_ON_EVERY_SPACE(suite, title)                 \
  template <class Exec>                                   \
  void suite##_##title(const Exec& exec);                 \
  TEST(suite, title) {                                    \
    ::sundog::test::on_every_space([](const auto& exec) { \
      SCOPED_TRACE(exec.name());                          \
      suite##_##title(exec);                              \
    });                                                   \
  }                                                       \
  template <class Exec>                                   \
  void suite##_##title([[maybe_unused]] const Exec& exec)

namespace sundog::test {

template <class Test>
void on_every_space(const Test& test) {
#ifdef __CUDACC__
  test(Cuda{});
#else
  test(Serial{});
  test(OpenMP(3));
  test(MockDevice{});
#endif
}

/// A View that holds these values.
template <class Space, class T>
View<T*, typename Space::memory_space> view_of(const std::vector<T>& values) {
  const View<T*, typename Space::memory_space> view("values", values.size());
  deep_copy(view, View<const T*, HostSpace>(values.data(), values.size()));
  return view;
}

/// The elements of a View in any space, in row-major order.
template <AnyView V, class T = typename V::non_const_value_type>
std::vector<T> values_of(const V& view) {
  std::vector<T> values(view.size());
  deep_copy(View<Dynamic<T, V::rank>, HostSpace>(values.data(), view.extents()), view);
  return values;
}

/// Doubles between -1 and 1.
inline std::vector<double> random_doubles(std::size_t count) {
  std::mt19937_64 random(count);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> values(count);
  for (double& value : values) value = uniform(random);
  return values;
}

/// A body that returns an element.
template <class V>
struct Read {
  SUNDOG_FUNCTION auto operator()(int i) const { return view(i); }
  V view;
};

template <class V>
Read(V) -> Read<V>;

}  // namespace sundog::test
