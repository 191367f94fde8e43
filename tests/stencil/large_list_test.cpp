// Lists on grids of many tiles, as the planner cuts them.

#include <array>

#include <gtest/gtest.h>

#include <sundog/stencil.hpp>

#include "support/fields.hpp"
#include "support/routes.hpp"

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

template <int Rank>
void expect_the_bits_of_applies(const Index<Rank>& cells, const Boundary& walls, int pes,
                                int steps = 13) {
  on_pes(pes, [&](Pe& pe) {
    const Grid<Rank> grid(pe, cells);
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
            steps);
    for (int step = 0; step < steps; ++step) {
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

TEST(LargeLists, OneStep) { expect_the_bits_of_applies<2>({2501, 2050}, Boundary::mirror(), 1, 1); }

}  // namespace sundog::test
