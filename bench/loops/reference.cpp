#include "bench/loops/reference.hpp"

#include <algorithm>
#include <bit>

#include <sundog/exec/exact_sum.hpp>
#include <sundog/exec/parallel_for.hpp>

namespace sundog::bench::loops {
namespace {

/// SplitMix64's output function, which lets every thread draw its own part of one sequence.
std::uint64_t scramble(std::uint64_t x) {
  x *= 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

}  // namespace

template <class T>
HostArray<T> random_values(int n, std::uint64_t seed, int binades) {
  const HostArray<T> values({.label = "random", .initialize = false}, n);
  parallel_for(OpenMP{}, n, [=](int i) {
    const std::uint64_t bits = scramble((seed << 32) + i);
    const std::uint64_t exponent = 1023 - binades / 2 + ((scramble(bits) >> 32) * binades >> 32);
    const double uniform = static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63;
    values(i) = static_cast<T>(uniform * std::bit_cast<double>(exponent << 52));
  });
  return values;
}

template <class T>
bool equal(const HostArray<T>& a, const HostArray<T>& b) {
  return std::equal(a.data(), a.data() + a.size(), b.data(), b.data() + b.size());
}

template <class T>
double exact_sum_of(const HostArray<T>& values) {
  ExactAccumulator sum;
  for (std::int64_t i = 0; i < values.size(); ++i) sum += values(i);
  return sum.rounded();
}

template HostArray<float> random_values(int, std::uint64_t, int);
template HostArray<double> random_values(int, std::uint64_t, int);
template bool equal(const HostArray<float>&, const HostArray<float>&);
template bool equal(const HostArray<double>&, const HostArray<double>&);
template double exact_sum_of(const HostArray<float>&);
template double exact_sum_of(const HostArray<double>&);

HostArray<double> triad_of(const HostArray<double>& b, const HostArray<double>& c, double scale) {
  const HostArray<double> a("expected", b.size());
  for (std::int64_t i = 0; i < b.size(); ++i) a(i) = b(i) + scale * c(i);
  return a;
}

HostArray<float> jacobi_of(const HostArray<float>& last, int side) {
  const HostArray<float> next("expected", last.size());
  for (int row = 1; row < side - 1; ++row) {
    for (int i = row * side + 1; i < (row + 1) * side - 1; ++i) {
      next(i) = 0.25F * ((last(i - side) + last(i + side)) + (last(i - 1) + last(i + 1)));
    }
  }
  return next;
}

std::int64_t index_of_least(const HostArray<double>& values) {
  return std::min_element(values.data(), values.data() + values.size()) - values.data();
}

}  // namespace sundog::bench::loops
