// Lists on grids of many tiles, as the planner cuts them.

#include <array>

#include <gtest/gtest.h>

#include <sundog/stencil.hpp>

#include "support/fields.hpp"
#include "support/routes.hpp"
#include "support/setting.hpp"

namespace sundog::test {

/// Adds the differences of another field towards one side.
template <int Rank, int Side>
struct AddDifferences {
  SUNDOG_FUNCTION float operator()(const Window<float, Rank, 0>& u,
                                   const Window<float, Rank, 1>& other) const {
    float sum = u(Index<Rank>{});
    for (int axis = 0; axis < Rank; ++axis) {
      Index<Rank> offset;
      offset[axis] = Side;
      sum += 0.1F * static_cast<float>(axis + 1) * (other(offset) - other(Index<Rank>{}));
    }
    return sum;
  }
};

struct HowToRun {
  int steps = 13;
  int steps_per_pass = 0;
  bool periodic = false;
  int threads = 0;  ///< of each PE, if above 0
};

template <int Rank>
void expect_the_bits_of_applies(const Index<Rank>& cells, const Boundary& walls, int pes,
                                const HowToRun& how = {}) {
  on_pes(pes, [&](Pe& pe) {
    const detail::CurrentInstance instance{how.threads > 0 ? OpenMP(how.threads) : OpenMP()};
    const Grid<Rank> grid(pe, cells, GridOptions<Rank>{how.periodic});
    const auto noisy = [&](const char* label, unsigned seed, bool staggered) {
      FieldOptions<Rank> options{.halo = 2};
      options.boundary = walls;
      options.staggered = staggered;
      Field<float, Rank> field(label, grid, options);
      Dice dice(seed + pe.rank());
      fill(field, field.owned(),
           [&](const Index<Rank>&) { return static_cast<float>(dice.between(-99, 99)); });
      return field;
    };
    const auto e = noisy("e", 10, true), h = noisy("h", 20, false);
    const auto right_e = noisy("right e", 10, true), right_h = noisy("right h", 20, false);
    iterate(stages(stage(e, inputs(e, h), Star<1, 0>{}, AddDifferences<Rank, -1>{}),
                   stage(h, inputs(h, e), Star<0, 1>{}, AddDifferences<Rank, 1>{})),
            how.steps, IterateOptions{how.steps_per_pass});
    for (int step = 0; step < how.steps; ++step) {
      sundog::apply(right_e, inputs(right_e, right_h), Star<1, 0>{}, AddDifferences<Rank, -1>{});
      sundog::apply(right_h, inputs(right_h, right_e), Star<0, 1>{}, AddDifferences<Rank, 1>{});
    }
    EXPECT_TRUE(cells_in(e, e.owned()) == cells_in(right_e, e.owned()));
    EXPECT_TRUE(cells_in(h, h.owned()) == cells_in(right_h, h.owned()));
  });
}

TEST(LargeLists, Square) {
  expect_the_bits_of_applies<2>({1101, 1030}, Boundary::value(1), 1);
  expect_the_bits_of_applies<2>({1030, 2201}, Boundary::antimirror(), 2);
}

TEST(LargeLists, Cube) {
  expect_the_bits_of_applies<3>({41, 150, 203}, Boundary::mirror(), 1);
  expect_the_bits_of_applies<3>({40, 301, 190}, Boundary::value(1), 2);
}

TEST(LargeLists, CubeOnManyThreads) {
  if (is_launched()) GTEST_SKIP();
  // So many threads store past the cache, where the fields outgrow it.
  expect_the_bits_of_applies<3>({101, 250, 403}, Boundary::value(1), 1,
                                {.steps = 3, .steps_per_pass = 3, .threads = 9});
}

TEST(LargeLists, InLittleMemory) {
  const Setting room("SUNDOG_FUSION_MIB", "3");
  expect_the_bits_of_applies<2>({1101, 1030}, Boundary::antimirror(), 1, {.steps_per_pass = 8});
  expect_the_bits_of_applies<2>({1030, 2201}, Boundary::value(1), 2,
                                {.steps_per_pass = 6, .periodic = true});
  expect_the_bits_of_applies<3>({41, 150, 203}, Boundary::value(1), 1, {.steps_per_pass = 4});
  expect_the_bits_of_applies<3>({301, 21, 190}, Boundary::mirror(), 2,
                                {.steps = 7, .steps_per_pass = 2});
  expect_the_bits_of_applies<3>({40, 301, 190}, Boundary::value(1), 4,
                                {.steps_per_pass = 3, .periodic = true});
}

TEST(LargeLists, OneStep) {
  expect_the_bits_of_applies<2>({2501, 2050}, Boundary::mirror(), 1, {.steps = 1});
}

}  // namespace sundog::test
