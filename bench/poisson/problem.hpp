#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <sundog/grid/grid.hpp>

namespace sundog::bench::poisson {

inline constexpr double tolerance = 1e-10;

inline std::vector<double> sines(std::int64_t edge) {
  std::vector<double> values(edge);
  for (std::int64_t i = 0; i < edge; ++i)
    values[i] = std::sin(9.0 * static_cast<double>(i) / static_cast<double>(edge));
  return values;
}

/// -div(k grad u) = f on a cube of unit cells, with u = 0 on its walls.
struct Problem {
  double f(const Index<3>& at) const { return noise(at, 1) - 0.5; }

  /// A smooth factor of ten, and a random one of two.
  double k(const Index<3>& at) const {
    if (!varies) return 1;
    return (5.5 + 4.5 * wave[at[0]] * wave[at[1]] * wave[at[2]]) * (1 + noise(at, 2));
  }

  /// Of a cell's face on one side of an axis. At a wall it leads to a value of 0.
  double conductance(const Index<3>& at, int axis, int step) const {
    Index<3> next = at;
    next[axis] += step;
    return is_inside(next) ? 2 / (1 / k(at) + 1 / k(next)) : 2 * k(at);
  }
  bool is_inside(const Index<3>& at) const {
    return Box<3>({}, Index<3>::filled(edge)).contains(at);
  }

  double noise(const Index<3>& at, std::uint64_t stream) const {
    std::uint64_t bits = (stream << 60) + (at[0] * edge + at[1]) * edge + at[2];
    for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31)) * 0x9e3779b97f4a7c15;
    return static_cast<double>(bits >> 11) * 0x1p-53;
  }

  std::int64_t edge;
  bool varies;
  std::vector<double> wave = sines(edge);  ///< a residual needs 36 of them for each cell
};

/// Calls `visit(index)` in row-major order.
template <class Visit>
void for_each_cell(const Box<3>& box, const Visit& visit) {
  for (Index<3> at = box.low; at[0] < box.high[0]; ++at[0]) {
    for (at[1] = box.low[1]; at[1] < box.high[1]; ++at[1]) {
      for (at[2] = box.low[2]; at[2] < box.high[2]; ++at[2]) visit(at);
    }
  }
}

struct HypreMethod {
  bool is_smg;  ///< or PFMG
  bool in_cg;
};

struct HypreRun {
  std::string settings;
  int iterations = 0;
  double set_up_seconds = 0;
  double seconds = 0;
  std::vector<double> u;  ///< this PE's block
};

/// Collective over the processes of MPI. Solves at the settings that are fastest on a problem of a
/// quarter of the edge. Nothing if the build has no hypre, or the PEs are threads.
std::optional<HypreRun> solve_by_hypre(const Grid<3>& grid, const Problem& problem,
                                       HypreMethod method);

}  // namespace sundog::bench::poisson
