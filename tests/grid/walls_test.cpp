// The walls that scale their images.

#include <array>
#include <cmath>

#include <gtest/gtest.h>

#include "support/errors.hpp"
#include "support/fields.hpp"
#include "support/routes.hpp"

namespace sundog::test {
namespace {

using Pair = std::array<float, 2>;

TEST(Walls, MirrorEachComponentWithItsSign) {
  on_pes(1, [](Pe& pe) {
    const Field<Pair, 1> u("u", Grid<1>(pe, 2),
                           {.halo = 2, .boundary = Boundary::mirror(std::array{1, -1})});
    fill(u, u.owned(), [](const Index<1>& i) { return i[0] == 0 ? Pair{2, 3} : Pair{-0.0F, 0}; });
    Halo(u).exchange();
    EXPECT_EQ(cell_at(u, {-1}), (Pair{2, -3}));
    EXPECT_EQ(cell_at(u, {3}), (Pair{2, -3}));
    const Pair zeros = cell_at(u, {2});
    EXPECT_TRUE(std::signbit(zeros[0]) && std::signbit(zeros[1]));
  });
}

// A straight line that meets both conditions must go on straight through every layer of ghosts.
TEST(Walls, ContinueALineThatMeetsRobinsCondition) {
  for (const bool staggered : {false, true}) {
    on_pes(3, [staggered](Pe& pe) {
      const auto line = [](double x) { return 5 + 0.25 * x; };
      const auto position = [=](std::int64_t i) {
        return static_cast<double>(i) + (staggered ? 0 : 0.5);
      };
      const Boundary low = Boundary::robin(2, 3, 2 * line(0) - 3 * 0.25);
      const Boundary high = Boundary::robin(-1, 7, -line(6) + 7 * 0.25);
      const Field<double, 1> u("u", Grid<1>(pe, 6),
                               {.halo = 3, .boundary = Sides{low, high}, .staggered = staggered});
      fill(u, u.owned(), [&](const Index<1>& i) { return line(position(i[0])); });
      Halo(u).exchange();
      for_each_index(u.with_ghosts(), [&](const Index<1>& i) {
        EXPECT_NEAR(cell_at(u, i), line(position(i[0])), 1e-12) << i[0];
      });
    });
  }
}

// The two ends of many rows are filled in one loop, each by its own rule.
TEST(Walls, DifferAtTheTwoEndsOfRows) {
  on_pes(1, [](Pe& pe) {
    constexpr int rows = 40;
    const Sides ends{Boundary::antimirror(), Boundary::robin(1, 1.5, 7)};
    const Field<float, 2> u(
        "u", Grid<2>(pe, {rows, 5}),
        {.halo = 1, .boundary = {Sides{Boundary::clamp(), Boundary::clamp()}, ends}});
    fill(u, u.owned(), [](const Index<2>& at) { return static_cast<float>(10 * at[0] + at[1]); });
    Halo(u).exchange();
    for (int row = 0; row < rows; ++row) {
      EXPECT_EQ(cell_at(u, {row, -1}), -10 * row);
      EXPECT_EQ(cell_at(u, {row, 5}), (10 * row + 4 + 7) / 2.0);
    }
  });
}

TEST(Walls, FoldGhostsByTheirScale) {
  on_pes(1, [](Pe& pe) {
    // The ghost is half its image, plus 7 / 2.
    const Field<double, 1> u("u", Grid<1>(pe, 2),
                             {.halo = 1, .boundary = Boundary::robin(1, 1.5, 7)});
    fill(u, u.with_ghosts(), [](const Index<1>& i) { return i[0] < 0 ? 8.0 : 1.0; });
    Halo(u).accumulate(Sum{}, {.fold_walls = true});
    EXPECT_EQ(cells_in(u, u.owned()), (std::vector{5.0, 1.5}));
    EXPECT_TRUE(fails_with([&] { Halo(u).accumulate(Max{}, {.fold_walls = true}); }, {"only Sum"}));
  });
}

TEST(Walls, MustSuitTheirCells) {
  on_pes(2, [](Pe& pe) {
    const Grid<1> grid(pe, 4);
    const auto with = [&]<class T>(T, const Boundary& wall) {
      return [=] { Field<T, 1>("u", grid, {.halo = 2, .boundary = wall}); };
    };
    EXPECT_TRUE(
        fails_with(with(Pair{}, Boundary::mirror(std::array{1, -1, 1})), {"one sign for each"}));
    EXPECT_TRUE(fails_with(with(Pair{}, Boundary::mirror(std::array{1, 2})), {"1 or -1"}));
    EXPECT_TRUE(fails_with(with(0, Boundary::robin(1, 1, 0)), {"float or double"}));
    EXPECT_TRUE(fails_with(with(0.0, Boundary::robin(0, 0, 1)), {"no solution", "layer 1"}));
    EXPECT_TRUE(fails_with(with(0.0, Boundary::robin(2, -3, 1)), {"no solution", "layer 2"}));
    EXPECT_TRUE(fails_with(with(0.0, Boundary::robin(1, 1 + pe.rank(), 0)),
                           {"robin(1, 1, 0)", "robin(1, 2, 0)"}));
  });
}

}  // namespace
}  // namespace sundog::test
