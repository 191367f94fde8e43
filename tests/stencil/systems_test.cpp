// Random trials of what whole solvers need: cells of many numbers, masks, wide stencils, outputs
// that are passed along, and the most fields.

#include <array>
#include <cstdint>
#include <utility>

#include <gtest/gtest.h>

#include "stencil/trial.hpp"

namespace sundog::test {

/// Streams each number of a cell from another neighbour, or bounces it back where a mask says so.
template <class T, int Rank, int Count>
struct Lattice {
  using Cell = std::array<T, Count>;

  template <class F, class Mask>
  SUNDOG_INLINE static Cell compute(const F& f, const Mask& mask) {
    const Cell here = f(Index<Rank>());
    if (mask(Index<Rank>()) < 9) return here;
    Cell next{};
    T total = 0;
    for (int q = 0; q < Count; ++q) {
      Index<Rank> from;
      for (int axis = 0, digits = 7 * q; axis < Rank; ++axis, digits /= 3)
        from[axis] = digits % 3 - 1;
      next[q] = mask(from) > 80 ? here[Count - 1 - q] : f(from)[q];
      total += next[q];
    }
    for (T& number : next) number += (total / Count - number) / 4;
    return next;
  }
  SUNDOG_FUNCTION Cell operator()(const Window<Cell, Rank, 1>& f,
                                  const Window<std::uint8_t, Rank, 1>& mask) const {
    return compute(f, mask);
  }
};

template <class T, int Rank, int Count>
void run_lattices(unsigned seeds) {
  run_trials_of<Lattice<T, Rank, Count>, Full<1>, 1, Window<std::array<T, Count>, Rank, 1>,
                Window<std::uint8_t, Rank, 1>>(seeds);
}

TEST(RandomSystems, NineDoublesBesideAMask) { run_lattices<double, 2, 9>(16); }
TEST(RandomSystems, NineteenFloatsBesideAMask) { run_lattices<float, 3, 19>(12); }

/// A number beside a mask, on a shape with one side. A CPU copies both before the branches.
template <int Rank>
struct Porous {
  template <class U, class Mask>
  SUNDOG_INLINE static double compute(const U& u, const Mask& mask) {
    const Index<Rank> here;
    if (mask(here) % 4 == 0) return 1;
    double sum = u(here);
    for (int axis = 0; axis < Rank; ++axis) {
      Index<Rank> before;
      before[axis] = -1;
      if (mask(before) % 2 == 1) sum += (axis + 1) * u(before) / 4;
    }
    return sum / 2;
  }
  SUNDOG_FUNCTION double operator()(const Window<double, Rank, 1>& u,
                                    const Window<std::uint8_t, Rank, 1>& mask) const {
    return compute(u, mask);
  }
};

TEST(RandomSystems, ANumberBesideAMask) {
  run_trials_of<Porous<3>, Star<1, 0>, 1, Window<double, 3, 1>, Window<std::uint8_t, 3, 1>>(12);
}

/// Reads where its own cell says, so that no offset is a constant.
struct Upwind {
  using Cell = std::array<float, 3>;

  template <class U>
  SUNDOG_INLINE static Cell compute(const U& u) {
    const int by = (static_cast<int>(u(0, 0)[0]) % 3 + 3) % 3 - 1;
    const auto& first = u(by * by, 0);
    const auto& second = u(0, by * by * by % 2);
    return {first[1] / 2 + 1, second[2] + u(-by * by, 0)[0] / 8, first[0] / 4 + second[1] / 4};
  }
  SUNDOG_FUNCTION Cell operator()(const Window<Cell, 2, 1>& u) const { return compute(u); }
};

TEST(RandomSystems, OffsetsThatDependOnTheData) {
  run_trials_of<Upwind, Star<1>, 1, Window<Upwind::Cell, 2, 1>>(12);
}

/// A leapfrog step, whose second output is the first one's old value: always, or but for some
/// cells.
template <int Radius, bool Always>
struct Leapfrog {
  template <class U, class P>
  SUNDOG_INLINE static std::array<float, 2> compute(const U& u, const P& p) {
    float sum = 0;
    for (int by = 1; by <= Radius; ++by) {
      sum += u(by, 0, 0) - u(-by, 0, 0) / 2 + u(0, by, 0) / 4 - u(0, -by, 0) + u(0, 0, by) -
             u(0, 0, -by) / 8;
    }
    const bool passes = Always || (u.index(2) + u.step()) % 7 != 3;
    return {sum / (8 * Radius) - p(0, 0, 0) / 2 + 1, passes ? u(0, 0, 0) : 1};
  }
  SUNDOG_FUNCTION auto operator()(const Window<float, 3, Radius>& u,
                                  const Window<float, 3, 0>& p) const {
    return compute(u, p);
  }
};

template <int Radius, bool Always>
void run_leapfrogs(unsigned seeds) {
  run_trials_of<Leapfrog<Radius, Always>, Star<Radius>, 2, Window<float, 3, Radius>,
                Window<float, 3, 0>>(seeds, Staggering::rare);
}

TEST(RandomSystems, AnOutputThatIsPassedAlongAtTheWidestRadius) {
  run_leapfrogs<max_stencil_radius, true>(16);
}
TEST(RandomSystems, AnOutputThatIsOnlyMostlyPassedAlong) { run_leapfrogs<2, false>(8); }

struct FarCorners {
  template <class U>
  SUNDOG_INLINE static double compute(const U& u) {
    return (u(-8, 8) + 2 * u(7, -8) + u(8, 5) / 2) / 4;
  }
  SUNDOG_FUNCTION double operator()(const Window<double, 2, 8>& u) const { return compute(u); }
};

TEST(RandomSystems, CornersAtTheWidestRadius) {
  run_trials_of<FarCorners, Full<8>, 1, Window<double, 2, 8>>(12);
}

/// Each of the most outputs takes after the next, and after a coefficient of its own.
template <class... W>
struct Crowd {
  template <class U, class... Others>
  SUNDOG_INLINE static std::array<float, 24> compute(const U& u, const Others&... others) {
    const float read[] = {u(-1) + u(1), others(0)...};
    std::array<float, 24> next{};
    for (int o = 0; o < 24; ++o) next[o] = read[(o + 1) % 24] / 4 + read[24 + o];
    return next;
  }
  SUNDOG_FUNCTION auto operator()(const W&... windows) const { return compute(windows...); }
};

template <std::size_t N>
using Point = Window<float, 1, 0 * N>;

template <std::size_t... N>
void run_crowds(std::index_sequence<N...>) {
  using First = Window<float, 1, 1>;
  run_trials_of<Crowd<First, Point<N>...>, Star<1>, 24, First, Point<N>...>(8);
}

TEST(RandomSystems, TheMostOutputsAndInputs) { run_crowds(std::make_index_sequence<47>{}); }

}  // namespace sundog::test
