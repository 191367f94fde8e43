// Lists of stages with known answers.

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include <gtest/gtest.h>

#include <sundog/exec.hpp>
#include <sundog/stencil.hpp>

#include "support/fields.hpp"
#include "support/routes.hpp"

namespace sundog::test {

using Line = Field<double, 1>;
using Here = Window<double, 1, 0>;
using Near = Window<double, 1, 1>;

template <AnyField F>
void expect_cells(const F& field, const std::vector<typename F::value_type>& all) {
  const Box<1> owned = field.owned();
  EXPECT_EQ(cells_in(field, owned),
            std::vector(all.begin() + owned.low[0], all.begin() + owned.high[0]));
}

template <AnyView V>
auto on_host(const V& view) {
  auto host = create_mirror_view(view);
  deep_copy(host, view);
  return host;
}

/// `keep` of the start, and the rest a forward step of u' = 3 t^2 from t = step + `offset`.
struct RungeKuttaStage {
  double keep;
  double offset;
  SUNDOG_FUNCTION double operator()(const Here& start, const Here& u) const {
    const double t = static_cast<double>(u.step()) + offset;
    return keep * start(0) + (1 - keep) * (u(0) + 3 * t * t);
  }
};

TEST(Stages, GiveEachStageOfRungeKuttaItsOwnTime) {
  for (const int depth : {0, 1}) {
    on_pes(2, [depth](Pe& pe) {
      const Line u("u", Grid<1>(pe, 2));
      const Temporary v(u);
      iterate(stages(stage(v, inputs(u, u), Star<0>{}, RungeKuttaStage{0, 0}),
                     stage(v, inputs(u, v), Star<0>{}, RungeKuttaStage{0.75, 1}),
                     stage(u, inputs(u, v), Star<0>{}, RungeKuttaStage{1.0 / 3, 0.5})),
              1, {.steps_per_pass = depth});
      EXPECT_DOUBLE_EQ(cell_at(u, u.owned().low), 1);
    });
  }
}

/// The same for u' = u(-1) - u, with a step of 0.5.
struct Advect {
  double keep;
  SUNDOG_FUNCTION double operator()(const Here& start, const Near& u) const {
    return keep * start(0) + (1 - keep) * (u(0) + 0.5 * (u(-1) - u(0)));
  }
};

struct Inflow {
  double per_step;
  double offset;
  SUNDOG_FUNCTION double operator()(double /*image*/, const Index<1>& /*ghost*/,
                                    std::int64_t step) const {
    return per_step * static_cast<double>(step) + offset;
  }
};

Stages<> heun(const Line& u) {
  const Temporary half(u);
  return stages(wall(u, 0, Side::low, Inflow{0.5, 0}),
                stage(half, inputs(u, u), Star<1, 0>{}, Advect{0}),
                wall(half, 0, Side::low, Inflow{0.5, 0.5}),
                stage(u, inputs(u, half), Star<1, 0>{}, Advect{0.5}));
}

FieldOptions<1> upwind_halo() { return {.halo = Sides{1, 0}}; }

TEST(Stages, ShowTheSecondStageTheLaterWall) {
  for (const int depth : {0, 1}) {
    on_pes(1, [depth](Pe& pe) {
      const Line u("u", Grid<1>(pe, 1), upwind_halo());
      iterate(heun(u), 1, {.steps_per_pass = depth});
      expect_cells(u, {0.125});
    });
  }
}

TEST(Stages, AdvectRoundARingOnAnyPes) {
  for (int trial = 0; trial < 8; ++trial) {
    on_pes(1 + trial / 2, [trial](Pe& pe) {
      const Line u("u", Grid<1>(pe, 4, {.periodic = true}), upwind_halo());
      fill(u, u.owned(), [](const Index<1>& i) { return i[0] == 0 ? 1.0 : 0.0; });
      iterate(heun(u), 1, {.steps_per_pass = trial % 2});
      expect_cells(u, {0.625, 0.25, 0.125, 0});
    });
  }
}

struct Shift {
  SUNDOG_FUNCTION double operator()(const Near& u) const { return u(-1); }
};

TEST(Stages, TakeInAnInflowAtAnyDepth) {
  for (int depth = 0; depth <= 5; ++depth) {
    on_pes(3, [depth](Pe& pe) {
      const Line u("u", Grid<1>(pe, 4), upwind_halo());
      iterate(stages(wall(u, 0, Side::low, Inflow{1, 1}), stage(u, u, Star<1, 0>{}, Shift{})), 4,
              {.steps_per_pass = depth});
      expect_cells(u, {4, 3, 2, 1});
    });
  }
}

TEST(Stages, ReadUntouchedGhostsAsApplyDoes) {
  on_pes(2, [](Pe& pe) {
    const Line u("u", Grid<1>(pe, 4), {.halo = 1});
    const Stages<> shift = stage(u, u, Star<1>{}, Shift{});
    for (const double ghost : {7.0, 8.0}) {
      if (pe.rank() == 0) fill(u, {{-1}, {0}}, [=](const Index<1>&) { return ghost; });
      iterate(shift, 2, {.steps_per_pass = 2});
    }
    expect_cells(u, {8, 8, 7, 7});
  });
}

TEST(Stages, NeedOnlyTheGhostsOfAOneSidedShapeInIterateAndApply) {
  on_pes(2, [](Pe& pe) {
    const Grid<1> grid(pe, 6);
    const FieldOptions<1> options{Sides{1, 0}, Sides{Boundary::value(5), Boundary::untouched()}};
    const Line u("u", grid, options), v("v", grid);
    iterate(u, 3, Star<1, 0>{}, Shift{}, {.steps_per_pass = 2});
    sundog::apply(v, u, Star<1, 0>{}, Shift{});
    expect_cells(v, {5, 5, 5, 5, 0, 0});
  });
}

struct Value {
  SUNDOG_FUNCTION double operator()(const Here& u) const { return u(0); }
};

/// Doubles the cells, but makes one of them NaN in a given step.
struct Grow {
  std::int64_t fatal_step;
  SUNDOG_FUNCTION double operator()(const Here& u) const {
    return u.step() == fatal_step && u.index(0) == 5 ? std::sqrt(-u(0)) : 2 * u(0);
  }
};

struct ChooseTimeStep {
  View<double> t, fastest;
  SUNDOG_FUNCTION bool operator()(std::int64_t /*step*/) const {
    const double dt = 1 / fastest();
    if (dt > 0) t() += dt;
    return dt > 0;
  }
};

TEST(Stages, StopAtTheStepWhoseFieldHasANan) {
  on_pes(3, [](Pe& pe) {
    const Line u("u", Grid<1>(pe, 300));
    fill(u, u.owned(), [](const Index<1>&) { return 1.0; });
    const View<double> t("t"), fastest("fastest");
    const View<double*> sums("sums", 9);
    const IterateResult result = iterate(
        stages(reduction(fastest, MaxOrNan{}, u, Star<0>{}, Value{}),
               once(ChooseTimeStep{t, fastest}), reduction(sums, ExactSum{}, u, Star<0>{}, Value{}),
               stage(u, u, Star<0>{}, Grow{12})),
        9, {.first_step = 10});
    EXPECT_EQ(result.steps, 3);
    EXPECT_EQ(on_host(t)(), 1.75);
    const auto record = on_host(sums);
    EXPECT_EQ(std::vector(record.data(), record.data() + 4),
              (std::vector{300.0, 600.0, 1200.0, 0.0}));
    EXPECT_EQ(reduce(u, Max{}), 8);
    EXPECT_TRUE(std::isnan(reduce(u, MinOrNan{})));
  });
}

struct StopAt {
  std::int64_t last;
  SUNDOG_FUNCTION bool operator()(std::int64_t step) const { return step != last; }
};

struct ShiftAndCount {
  SUNDOG_FUNCTION double operator()(const Near& u) const { return u(-1) + 1; }
};

// A GPU has the stages after a `once` launched before its verdict is known.
TEST(Stages, LeaveOutAllThatFollowsTheOnceWhichStops) {
  for (const int pes : {1, 2}) {
    for (const int depth : {0, 1}) {
      on_pes(pes, [depth](Pe& pe) {
        const Grid<1> grid(pe, 4, {.periodic = true});
        const Line u("u", grid, {.halo = 1}), v("v", grid, {.halo = 1});
        fill(u, u.owned(), [](const Index<1>& i) { return 100.0 * static_cast<double>(i[0]); });
        const View<double> largest("largest");
        const auto step = stages(reduction(largest, Max{}, u, Star<0>{}, Value{}), once(StopAt{3}),
                                 stage(u, u, Star<1, 0>{}, ShiftAndCount{}),
                                 stage(v, u, Star<1, 0>{}, ShiftAndCount{}), swap_values(u, v));
        EXPECT_EQ(iterate(step, 9, {.steps_per_pass = depth}).steps, 3);
        expect_cells(u, {206, 306, 6, 106});
        expect_cells(v, {305, 5, 105, 205});
        EXPECT_EQ(on_host(largest)(), 306);
        EXPECT_EQ(iterate(step, 2, {.steps_per_pass = depth}).steps, 2);
        expect_cells(u, {210, 310, 10, 110});
      });
    }
  }
}

struct Add {
  SUNDOG_FUNCTION double operator()(const Here& a, const Here& b) const { return a(0) + b(0); }
};

TEST(Stages, SwapValuesAndLeaveThemInTheFieldsForEachCallback) {
  for (const int depth : {0, 3}) {
    on_pes(2, [depth](Pe& pe) {
      const Grid<1> grid(pe, 2);
      const Line older("older", grid), newer("newer", grid, {.halo = 1});
      fill(newer, newer.owned(), [](const Index<1>&) { return 1.0; });
      std::vector<double> seen;
      const auto look = [&](const IterateResult&) {
        seen.push_back(cell_at(newer, newer.owned().low));
      };
      iterate(
          stages(stage(older, inputs(older, newer), Star<0>{}, Add{}), swap_values(older, newer)),
          11, {.steps_per_pass = depth, .callback_every = 5, .callback = look});
      EXPECT_EQ(seen, (std::vector{8.0, 89.0}));
      expect_cells(older, {89, 89});
      expect_cells(newer, {144, 144});
    });
  }
}

struct Constant {
  double value;
  SUNDOG_FUNCTION double operator()(const Here& /*u*/) const { return value; }
};

TEST(Stages, FillATemporaryRegionByRegion) {
  for (const int depth : {0, 2}) {
    on_pes(2, [depth](Pe& pe) {
      const Line u("u", Grid<1>(pe, 5));
      const Temporary rate(u);
      const auto in = [](int low, int high) { return StageOptions<1>{Box<1>({low}, {high})}; };
      iterate(stages(stage(rate, u, Star<0>{}, Constant{1}, in(0, 2)),
                     stage(rate, u, Star<0>{}, Constant{3}, in(2, 9)),
                     stage(u, inputs(u, rate), Star<0>{}, Add{}, in(1, 4))),
              4, {.steps_per_pass = depth});
      expect_cells(u, {0, 4, 12, 12, 0});
    });
  }
}

struct Mean {
  SUNDOG_FUNCTION double operator()(const Near& u) const { return (u(-1) + u(0) + u(1)) / 3; }
};

TEST(Stages, StopAtTheToleranceWhereOneUpdateDoes) {
  on_pes(2, [](Pe& pe) {
    const Grid<1> grid(pe, 12);
    const FieldOptions<1> options{.halo = 1, .boundary = Boundary::robin(1, 2, 3)};
    const Line u("u", grid, options), v("v", grid, options);
    const IterateOptions until{.steps_per_pass = 4, .check_every = 7, .tolerance = 1e-6};
    const IterateResult single = iterate(u, 9000, Star<1>{}, Mean{}, until);
    const IterateResult listed = iterate(stage(v, v, Star<1>{}, Mean{}), 9000, until);
    EXPECT_TRUE(listed.converged);
    EXPECT_EQ(listed.steps, single.steps);
    EXPECT_EQ(listed.norm, single.norm);
    EXPECT_EQ(cells_in(v, v.owned()), cells_in(u, u.owned()));
    EXPECT_NEAR(cell_at(v, v.owned().low), 3, 1e-4);
  });
}

}  // namespace sundog::test
