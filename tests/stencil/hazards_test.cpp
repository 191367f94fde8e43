// Ways in which a stencil could give a wrong result in silence.

#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <sundog/stencil.hpp>

#include "support/errors.hpp"
#include "support/fields.hpp"
#include "support/routes.hpp"

namespace sundog::test {

struct Mean {
  SUNDOG_FUNCTION int operator()(const Window<int, 2, 1>& u) const {
    return (u(-1, -1) + u(-1, 1) + u(1, 0) + u(0, 1) + u(1, -1)) / 5;
  }
};

TEST(Hazards, AWallsFunctionIsReadOnceForAField) {
  on_pes(4, [](Pe& pe) {
    const Grid<2> grid(pe, {12, 14});
    int level = 1000;
    const auto changing = [&](int i, int j) { return level + 10 * i + j; };
    const auto fixed = [](int i, int j) { return 1000 + 10 * i + j; };
    const Field<int, 2> u("u", grid, {.halo = 1, .boundary = Boundary::value(changing)});
    const Field<int, 2> v("v", grid, {.halo = 1, .boundary = Boundary::value(fixed)});
    for (const int depth : {1, 4, 1}) {
      iterate(u, 8, Full<1>{}, Mean{}, {.steps_per_pass = depth});
      iterate(v, 8, Full<1>{}, Mean{}, {.steps_per_pass = depth});
      EXPECT_EQ(cells_in(u, u.owned()), cells_in(v, v.owned()));
      level += 1000;
    }
    Halo(u).exchange();
    if (pe.rank() == 0) {
      EXPECT_EQ(cell_at(u, {-1, 2}), 4000 - 10 + 2);
    }
  });
}

struct TwoViews {
  SUNDOG_FUNCTION int operator()(const Window<int, 2, 1>& u, const Window<int, 2, 1>& same) const {
    return u(0, -1) + 10 * same(0, 1);
  }
};

TEST(Hazards, AFieldThatIsNamedTwiceHasEachGhostReflectedOnce) {
  on_pes(1, [](Pe& pe) {
    const Grid<2> grid(pe, {100000, 1});
    const Field<int, 2> u("u", grid, {.halo = 1, .boundary = Boundary::antimirror()}), v("v", grid);
    fill(u, u.owned(), [](const Index<2>&) { return 1; });
    for (int turn = 0; turn < 10; ++turn) {
      sundog::apply(v, inputs(u, u), Star<1>{}, TwoViews{});
      EXPECT_TRUE(cells_in(v, v.owned()) == std::vector(100000, -11));
    }
  });
}

struct Indices {
  SUNDOG_FUNCTION std::pair<int, int> operator()(const Window<int, 1, 1>& h,
                                                 const Window<int, 1, 1>& e) const {
    return {static_cast<int>(h.index(0)), static_cast<int>(100 * e.index(0) + h.index(0))};
  }
};

TEST(Hazards, AWindowsIndexStaysWithinItsOwnField) {
  on_pes(2, [](Pe& pe) {
    const Grid<1> grid(pe, 8);
    for (const int depth : {1, 2}) {
      const Field<int, 1> h("h", grid, {.halo = 1, .boundary = Boundary::clamp()});
      const Field<int, 1> e("e", grid,
                            {.halo = 1, .boundary = Boundary::clamp(), .staggered = true});
      iterate(outputs(h, e), 4, Star<1>{}, Indices{}, {.steps_per_pass = depth});
      for_each_index(e.owned(), [&](Index<1> at) {
        EXPECT_EQ(cell_at(e, at), at[0] == 8 ? 807 : 101 * at[0]);
      });
    }
  });
}

TEST(Hazards, AConstantOffsetOutsideTheShapeIsAnErrorInAnyBuild) {
  on_pes(1, [](Pe& pe) {
    const Grid<2> grid(pe, {6, 70}, {.periodic = true});
    const Field<int, 2> u("u", grid, {.halo = 1});
    const Field<int, 2> v("v", grid);
    EXPECT_TRUE(fails_with([&] { sundog::apply(v, u, Star<1>{}, Mean{}); }, {"outside Star<1>"}));
    EXPECT_TRUE(fails_with([&] { iterate(u, 4, Star<1>{}, Mean{}, {.steps_per_pass = 2}); },
                           {"outside Star<1>"}));
  });
}

struct Twice {
  SUNDOG_FUNCTION int operator()(const Window<int, 2, 0>& u) const { return 2 * u(0, 0) + 1; }
};

TEST(Hazards, TwoFieldsOfOneArrayCountAsOne) {
  on_pes(1, [](Pe& pe) {
    using Values = Field<int, 2>;
    const Grid<2> grid(pe, {4 * pe.size(), 37}, {.periodic = true, .pes = {pe.size(), 1}});
    const View<int**, LayoutRight> array("array", 7, 78);
    const auto part = [&](const char* label, int row, int column) {
      return Values::wrap(label, grid,
                          subview(array, Range{row, row + 6}, Range{column, column + 39}),
                          {.halo = 1});
    };
    const Values a = part("a", 0, 0);
    const Values same = part("same", 0, 0);
    const Values lower = part("lower", 1, 0);
    const Values beside = part("beside", 0, 39);
    EXPECT_TRUE(fails_with([&] { sundog::apply(a, same, Full<1>{}, Mean{}); },
                           {"\"a\" is an output", "\"same\"", "radius 1"}));
    EXPECT_TRUE(fails_with([&] { sundog::apply(a, lower, Star<0>{}, Twice{}); },
                           {"\"lower\"", "at other indices"}));

    // The same cells may be updated in place, each once, and the rows of two fields may alternate.
    sundog::apply(a, same, Star<0>{}, Twice{});
    sundog::apply(beside, a, Full<1>{}, Mean{});
    EXPECT_EQ(cells_in(beside, beside.owned()), std::vector<int>(beside.owned().size(), 1));
  });
}

}  // namespace sundog::test
