#pragma once

#include <cstdint>

#include <sundog/view/view.hpp>

// The cases' inputs, and their results by plain serial loops. T is float or double.
namespace sundog::bench::loops {

template <class T>
using HostArray = View<T*, HostSpace>;

/// Values between -1 and 1 that use all their bits, scaled by random powers of two that span
/// `binades`.
template <class T>
HostArray<T> random_values(int n, std::uint64_t seed, int binades = 1);

template <class T>
bool equal(const HostArray<T>& a, const HostArray<T>& b);

template <class T>
double exact_sum_of(const HostArray<T>& values);

HostArray<double> triad_of(const HostArray<double>& b, const HostArray<double>& c, double scale);

/// Its border is zero.
HostArray<float> jacobi_of(const HostArray<float>& last, int side);

std::int64_t index_of_least(const HostArray<double>& values);

}  // namespace sundog::bench::loops
