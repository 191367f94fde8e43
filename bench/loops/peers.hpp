#pragma once

#include <functional>
#include <string>
#include <vector>

#include <sundog/exec/reducers.hpp>

namespace sundog::bench::loops {

/// Another way to do the cases, on plain arrays in the memory of the space under test. A peer on a
/// GPU works on the current stream. It leaves out the cases that it has nothing for.
struct Peer {
  std::string name;
  std::function<void(double* a, const double* b, const double* c, double scale, int n)> triad;
  /// One sweep over the interior of a square.
  std::function<void(float* next, const float* last, int side)> jacobi;
  std::function<double(const double* values, int n)> sum;
  std::function<Located<double>(const double* values, int n)> min_loc;
};

// Peers may share a name: they are settings of one, and the table shows the fastest.
std::vector<Peer> openmp_peers();
std::vector<Peer> cuda_peers();
/// None unless Kokkos was found, and was built for that kind of processor.
std::vector<Peer> kokkos_peers(bool gpu);

}  // namespace sundog::bench::loops
