#include <limits>
#include <numbers>

#include <gtest/gtest.h>

#include "solver/poisson.hpp"
#include "support/errors.hpp"

namespace sundog::test {
namespace {

using std::numbers::pi;

/// Under a launcher all processes take part, so that each has the answer.
int few_pes() { return is_launched() ? 4 : 2; }

template <class T, int Rank>
auto expect_solved(const Poisson<T, Rank>& problem, int most_cycles) {
  auto answer = problem.solve_on(few_pes());
  EXPECT_TRUE(answer.result.converged) << answer.result.residual;
  EXPECT_LE(answer.result.cycles, most_cycles);
  const double rounding = sizeof(T) == 4 ? 2e-5 : 2e-12;
  EXPECT_NEAR(answer.residual, answer.result.residual, 0.01 * answer.residual + rounding);
  EXPECT_LE(answer.result.residual, problem.how.tolerance.value_or(sizeof(T) == 4 ? 1e-4 : 1e-10));
  return answer;
}

template <class T, int Rank>
void expect_one_result(const Poisson<T, Rank>& problem, int most_cycles,
                       std::initializer_list<int> pe_counts) {
  const auto answer = expect_solved(problem, most_cycles);
  for (const int pes : pe_counts) {
    if (!can_run(pes)) continue;
    const auto other = problem.solve_on(pes);
    if (other.u.empty()) continue;  // this process had no part
    EXPECT_EQ(other.result.cycles, answer.result.cycles) << pes << " PEs";
    EXPECT_EQ(other.result.residual, answer.result.residual) << pes << " PEs";
    EXPECT_TRUE(other.u == answer.u) << pes << " PEs";
  }
}

template <class T, int Rank>
void try_at_random(unsigned seed) {
  SCOPED_TRACE(testing::Message() << "rank " << Rank << ", seed " << seed);
  Dice dice(seed);
  Poisson<T, Rank> problem{.is_singular = true};
  const Boundary ramp =
      Boundary::value([](const Index<Rank>& at) { return static_cast<T>(noise_at(at, 5)); });
  // The first three fix only the gradient.
  const Boundary walls[] = {Boundary::mirror(),         Boundary::clamp(),
                            Boundary::robin(0, 2, 0.5), Boundary::untouched(),
                            Boundary::value(1),         ramp,
                            Boundary::antimirror(2),    Boundary::robin(0.3, 2, 1)};
  const int last_wall = dice.one_in(4) ? 2 : 7;
  for (int axis = 0; axis < Rank; ++axis) {
    problem.extents[axis] =
        dice.one_in(6) ? dice.between(1, 3) : dice.between(4, Rank == 3 ? 21 : 70);
    problem.periodic[axis] = dice.one_in(4);
    problem.options.spacing[axis] = dice.one_in(2) ? 0.5 : 0.1 * dice.between(1, 30);
    for (Boundary* wall : {&problem.walls[axis].low, &problem.walls[axis].high}) {
      const int kind = dice.between(0, last_wall);
      *wall = walls[kind];
      problem.is_singular &= kind < 3 || problem.periodic[axis];
    }
  }
  if (dice.one_in(3) || problem.extents.product() == 1)
    problem.options.shift = dice.one_in(2) ? 0.01 : 30;
  problem.is_singular &= problem.options.shift == 0;
  if (dice.one_in(2))
    problem.coefficient = [](const Index<Rank>& at) { return 1 + 3 * noise_at(at, 2); };
  problem.how.tolerance = sizeof(T) == 4 ? 1e-2 : 1e-9;
  expect_one_result(problem, problem.coefficient ? 30 : 14, {1, dice.between(3, 7)});
}

TEST(Multigrid, SolvesRandomProblemsAlikeOnAnyPes) {
  const auto first = static_cast<unsigned>(GTEST_FLAG_GET(random_seed)) * 100;
  for (unsigned seed = first; seed < first + (is_launched() || SUNDOG_CHECKED ? 4 : 16); ++seed) {
    try_at_random<double, 1>(seed);
    try_at_random<double, 2>(seed);
    try_at_random<double, 3>(seed);
    if (seed % 4 == 0) try_at_random<float, 1>(seed + 50);
    if (seed % 4 == 1) try_at_random<float, 2>(seed + 50);
    if (seed % 4 == 2) try_at_random<float, 3>(seed + 50);
  }
}

TEST(Multigrid, ASingularProblemGivesItsCosine) {
  Poisson<double, 3> problem{{24, 20, 24}, Boundary::mirror(), true};
  const auto cosine = [](std::int64_t i) {
    return std::cos(pi * (static_cast<double>(i) + 0.5) / 24);
  };
  problem.f = [&](const Index<3>& at) { return cosine(at[0]); };
  const auto answer = expect_solved(problem, 10);
  for (const std::int64_t i : {0, 7, 23})
    EXPECT_NEAR(answer.u[i * 20 * 24 + 5], 58.4444066 * cosine(i), 1e-6);
}

TEST(Multigrid, ScalingTheCoefficientAndFChangesNothing) {
  const auto solve = [](double scale) {
    Poisson<double, 2> problem{{30, 41}};
    problem.f = [=](const Index<2>& at) { return scale * noise_at(at); };
    problem.coefficient = [=](const Index<2>& at) { return scale * (1 + noise_at(at, 2)); };
    return expect_solved(problem, 16);
  };
  const auto plain = solve(1), scaled = solve(1024);
  EXPECT_EQ(plain.result.cycles, scaled.result.cycles);
  EXPECT_TRUE(plain.u == scaled.u);
}

TEST(Multigrid, ScalesFarBeyondAFloatsRangeChangeNothing) {
  const auto solve = [](int f_bits, int k_bits, int spacing_bits) {
    Poisson<double, 3> problem{{9, 14, 11}};
    problem.f = [=](const Index<3>& at) { return std::ldexp(noise_at(at), f_bits); };
    problem.coefficient = [=](const Index<3>& at) {
      return std::ldexp(1 + noise_at(at, 2), k_bits);
    };
    problem.options.spacing = std::ldexp(1.0, spacing_bits);
    std::vector<double> u = expect_solved(problem, 16).u;
    for (double& cell : u) cell = std::ldexp(cell, k_bits - f_bits - 2 * spacing_bits);
    return u;
  };
  const std::vector<double> plain = solve(0, 0, 0);
  EXPECT_TRUE(solve(300, 0, 0) == plain && solve(-300, 0, 0) == plain);
  EXPECT_TRUE(solve(0, 300, 0) == plain && solve(0, -300, 0) == plain);
  EXPECT_TRUE(solve(0, 0, 100) == plain && solve(0, 0, -100) == plain);
}

TEST(Multigrid, ConvergesWhereFloatsWouldNot) {
  Poisson<double, 2> island{{40, 50}};
  island.coefficient = [](const Index<2>& at) {
    return at[0] / 10 == 1 && at[1] / 10 == 2 ? 1e-45 : 1;
  };
  island.f = [&](const Index<2>& at) { return island.coefficient(at) * noise_at(at); };
  expect_solved(island, 25);

  // In float, these ghosts would be their images.
  Poisson<double, 1> leaky{{20}, Boundary::robin(1e-8, 1, 0)};
  leaky.coefficient = [](const Index<1>& at) { return 1 + noise_at(at, 2); };
  leaky.how.tolerance = 1e-6;
  const SolveResult result = leaky.solve_on(few_pes()).result;
  EXPECT_TRUE(result.converged && result.cycles <= 16) << result.cycles << " " << result.residual;
}

TEST(Multigrid, RecoversFromAnAbsurdGuess) {
  on_pes(few_pes(), [](Pe& pe) {
    const Grid<2> grid(pe, {20, 30});
    const Field<double, 2> u("u", grid, {.halo = 1, .boundary = Boundary::value(0)}), f("f", grid);
    fill(f, f.owned(), [](const Index<2>& at) { return 1 + noise_at(at); });
    fill(u, u.owned(), [](const Index<2>& at) { return 1e60 * noise_at(at, 2); });
    EXPECT_TRUE(Multigrid(u, f).solve(u, f).converged);
  });
}

TEST(Multigrid, ConvergesForUnequalSpacingsAndForAJump) {
  Poisson<double, 3> problem{{32, 32, 32}};
  problem.options.spacing = {12, 1, 7};
  expect_solved(problem, 10);
  problem.options.spacing = 1;
  problem.coefficient = [](const Index<3>& at) { return at[0] > 10 && at[2] < 21 ? 1000 : 1; };
  expect_solved(problem, 25);
}

TEST(Multigrid, CoarseLevelsMayHaveFewerCellsThanThereArePes) {
  expect_one_result(Poisson<double, 2>{{37, 101}}, 10, {1, 3, 4, 5, 6, 7});
  expect_one_result(Poisson<double, 1>{{4}}, 10, {1, 3});
  if (!SUNDOG_CHECKED) expect_one_result(Poisson<double, 3>{{64, 64, 64}}, 10, {1, 7});
}

TEST(Multigrid, TheErrorFallsWithTheSquareOfTheSpacing) {
  const auto exact = [](double y, double x) { return std::exp(0.7 * x) * std::cos(2 * pi * y); };
  for (const int kind : {0, 1, 2, 3}) {
    const auto error_on = [&](int n) {
      const double h = 1.0 / n;
      const auto centre = [=](std::int64_t i) { return (static_cast<double>(i) + 0.5) * h; };
      // In y the walls are periodic or mirrors, and in x the solution has a constant added to a
      // wave that meets that kind of wall.
      const double rate = kind == 0 ? pi : kind == 1 ? 2 * pi : 1.0;
      const auto solution = [&](double y, double x) {
        return kind == 2
                   ? exact(y, x)
                   : (kind == 0 ? std::sin(rate * x) : std::cos(rate * x)) * std::cos(2 * pi * y) +
                         2;
      };
      Poisson<double, 2> problem{{n, n}, Boundary::mirror()};
      problem.periodic = {kind % 2 == 0, false};
      problem.options = {h, 1};
      const Boundary ghosts = Boundary::value(
          [&](std::int64_t i, std::int64_t j) { return exact(centre(i), centre(j)); });
      const Boundary robin = Boundary::robin(std::tan(1.0), n, 2 * std::tan(1.0));
      const Boundary high[] = {Boundary::antimirror(2), Boundary::clamp(), ghosts, robin};
      problem.walls[1] = {kind == 3 ? Boundary::mirror() : high[kind], high[kind]};
      problem.f = [&](const Index<2>& at) {
        const double u = solution(centre(at[0]), centre(at[1]));
        return u + (kind == 2 ? (4 * pi * pi - 0.49) * u : (4 * pi * pi + rate * rate) * (u - 2));
      };
      const auto answer = expect_solved(problem, 10);
      double error = 0;
      for (int cell = 0; cell < n * n; ++cell)
        error = std::max(error,
                         std::abs(answer.u[cell] - solution(centre(cell / n), centre(cell % n))));
      return error;
    };
    EXPECT_NEAR(error_on(24) / error_on(48), 4, 0.1) << "kind " << kind;
  }
}

TEST(Multigrid, SaysWhenItHasNotConverged) {
  Poisson<double, 2> problem{{40, 33}};
  for (const bool varies : {false, true}) {
    if (varies) problem.coefficient = [](const Index<2>& at) { return 1 + noise_at(at, 2); };
    problem.how = {.max_cycles = 2};
    const auto cut_short = problem.solve_on(few_pes());
    EXPECT_TRUE(cut_short.result.cycles == 2 && !cut_short.result.converged);
    EXPECT_NEAR(cut_short.result.residual / cut_short.residual, 1, 1e-6);
    problem.how = {.tolerance = 1e-30};
    const SolveResult stalled = problem.solve_on(few_pes()).result;
    EXPECT_TRUE(!stalled.converged && stalled.cycles < 100 && stalled.residual < 1e-13)
        << stalled.cycles;
  }
}

TEST(Multigrid, ServesEveryStepAndAnyFieldWithItsWalls) {
  on_pes(few_pes(), [](Pe& pe) {
    const Grid<2> grid(pe, {20, 30});
    const FieldOptions<2> options{.halo = 1, .boundary = Boundary::value(0)};
    const Field<double, 2> u("u", grid, options), f("f", grid);
    const View<double**, LayoutLeft> array("array", u.with_ghosts().extents());
    const auto wrapped = Field<double, 2>::wrap("wrapped", grid, array, options);
    const Multigrid solver(u);
    fill(f, f.owned(), [](const Index<2>& at) { return noise_at(at); });
    const int cycles = solver.solve(u, f).cycles;
    EXPECT_EQ(solver.solve(wrapped, f).cycles, cycles);
    const std::vector<double> solution = all_cells(u);
    EXPECT_EQ(all_cells(wrapped), solution);
    EXPECT_EQ(solver.solve(u, f).cycles, 0);
    fill(f, f.owned(), [](const Index<2>& at) { return 1.000001 * noise_at(at); });
    EXPECT_LE(solver.solve(u, f).cycles, cycles / 2 + 1);

    fill(f, f.owned(), [](const Index<2>&) { return 0.0; });
    const auto [none, converged, residual] = solver.solve(u, f);
    EXPECT_TRUE(none == 0 && converged && residual == 0);
    EXPECT_EQ(all_cells(u), std::vector<double>(600));
  });
}

TEST(Multigrid, TheRightSideAndTheCoefficientMayHaveAnyLayout) {
  on_pes(few_pes(), [](Pe& pe) {
    const Grid<2> grid(pe, {20, 30});
    const View<double**, LayoutLeft> array("array", grid.owned().extents());
    std::vector<std::vector<double>> solutions;
    for (const auto& f : {Field<double, 2>("f", grid), Field<double, 2>::wrap("f", grid, array)}) {
      const Field<double, 2> u("u", grid, {.halo = 1, .boundary = Boundary::value(1)});
      fill(f, f.owned(), [](const Index<2>& at) { return 1 + noise_at(at); });
      EXPECT_TRUE(Multigrid(u, f).solve(u, f).converged);
      solutions.push_back(all_cells(u));
    }
    EXPECT_EQ(solutions[0], solutions[1]);
  });
}

TEST(Multigrid, MistakesAreErrorsOnAllPes) {
  on_pes(few_pes(), [](Pe& pe) {
    const Grid<1> grid(pe, {9});
    const Field<double, 1> u("u", grid, {.halo = 1, .boundary = Boundary::value(0)}), f("f", grid);
    const Multigrid solver(u);
    fill(u, u.owned(), [](const Index<1>&) { return 7.0; });
    for (const double bad : {std::numeric_limits<double>::quiet_NaN(), HUGE_VAL, 0.0, -1.0}) {
      fill(f, f.owned(), [=](const Index<1>& at) { return at[0] == 8 ? bad : 1; });
      EXPECT_TRUE(fails_with([&] { Multigrid(u, f); }, {"\"f\" must be finite and above 0"}));
      if (std::isfinite(bad)) continue;
      EXPECT_TRUE(fails_with([&] { solver.solve(u, f); }, {"\"f\"", "NaN"}));
    }
    EXPECT_EQ(all_cells(u), std::vector<double>(9, 7));
    const Field<double, 1> other("other", grid, {.halo = 1, .boundary = Boundary::value(1)});
    const Field<double, 1> faces("faces", grid, {.halo = 1, .staggered = true});
    const Field<double, 1> robin("robin", grid, {.halo = 1, .boundary = Boundary::robin(1, -3, 0)});
    EXPECT_TRUE(fails_with([&] { solver.solve(other, f); }, {"made for the walls of"}));
    EXPECT_TRUE(fails_with([&] { solver.solve(u, u); }, {"two fields"}));
    EXPECT_TRUE(fails_with([&] { Multigrid{f}; }, {"needs ghosts"}));
    EXPECT_TRUE(fails_with([&] { Multigrid{faces}; }, {"staggered"}));
    EXPECT_TRUE(fails_with([&] { Multigrid{robin}; }, {"one sign"}));
    EXPECT_TRUE(fails_with([&] { Multigrid(u, {.spacing = 0.0}); }, {"spacings above 0"}));
    EXPECT_TRUE(
        fails_with([&] { Multigrid(u, {.shift = 1.0 * pe.rank()}); }, {"shift 0", "shift 1"}));
  });
}

}  // namespace
}  // namespace sundog::test
