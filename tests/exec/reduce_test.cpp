#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "exec/spaces.hpp"

namespace sundog::test {

constexpr double infinity = std::numeric_limits<double>::infinity();

TEST_ON_EVERY_SPACE(TransformReduce, AgreesWithAPlainLoop) {
  for (const int count : {1, 31, 64, 4099, 5000011}) {
    std::vector<double> values = random_doubles(count);
    for (double& value : values) value = std::round(value * 1e5);  // exact sums, and some ties
    const Read read{view_of<Exec>(values)};
    const auto least = std::ranges::min_element(values);
    const auto greatest = std::ranges::max_element(values);
    double sum = 0;
    for (const double value : values) sum += value;

    EXPECT_EQ(transform_reduce(exec, count, Sum{}, read), sum);
    const auto [min, index] = transform_reduce(exec, "least", count, MinLoc<double>{}, read);
    EXPECT_EQ(min, *least);
    EXPECT_EQ(index, least - values.begin());
    const auto [both, top] = transform_reduce(exec, count, combine(MinMax{}, MaxLoc{}), read);
    EXPECT_EQ(both.min, *least);
    EXPECT_EQ(both.max, *greatest);
    EXPECT_EQ(top.index, greatest - values.begin());
  }
}

TEST_ON_EVERY_SPACE(TransformReduce, GivesTiesToTheLowestIndex) {
  const auto all_of = [](int count, double value) {
    return Read{view_of<Exec>(std::vector(count, value))};
  };
  for (const int count : {20, 10000}) {
    EXPECT_EQ(transform_reduce(exec, count, MaxLoc{}, all_of(count, 3)).index, 0);
    EXPECT_EQ(transform_reduce(exec, count, MinLoc<double>{}, all_of(count, infinity)).index, 0);
    EXPECT_EQ(transform_reduce(exec, count, Max{}, all_of(count, -infinity)), -infinity);
  }
  const auto ridge = SUNDOG_LAMBDA(int i, int j) { return i + j == 100 ? 1.0F : 0.0F; };
  for (const Fastest fastest : {Fastest::first, Fastest::last}) {
    const Box<2> box({-3, -2}, {200, 300}, fastest);
    EXPECT_EQ(transform_reduce(exec, box, MaxLoc{}, ridge).index, Index<2>(-3, 103));
  }
}

TEST_ON_EVERY_SPACE(TransformReduce, LocatesInRisingAndFallingIntegers) {
  const auto valley = SUNDOG_LAMBDA(int i) { return i < 7001 ? 7001 - i : i - 7001; };
  const auto [value, index] = transform_reduce(exec, Range{-9, 10000}, MinLoc{}, valley);
  EXPECT_EQ(value, 0);
  EXPECT_EQ(index, 7001);
}

TEST_ON_EVERY_SPACE(TransformReduce, SkipsNanInComparisons) {
  std::vector<double> values(1000, std::nan(""));
  const Read none{view_of<Exec>(values)};
  values[700] = 2;
  const Read one{view_of<Exec>(values)};
  EXPECT_EQ(transform_reduce(exec, 1000, Max{}, one), 2);
  EXPECT_EQ(transform_reduce(exec, 1000, MinLoc<double>{}, one).index, 700);
  EXPECT_EQ(transform_reduce(exec, 1000, MinLoc<double>{}, none).index, INT64_MAX);
}

TEST_ON_EVERY_SPACE(TransformReduce, WidensNarrowIntegersAndAllowsAnEmptyDomain) {
  const auto byte = SUNDOG_LAMBDA(int, int, int) { return std::uint8_t{200}; };
  EXPECT_EQ(transform_reduce(exec, Box<3>({0, 0, 0}, {70, 3, 90}), Sum{}, byte), 3780000);
  EXPECT_EQ(transform_reduce(exec, Box<3>({0, 0, 0}, {70, 0, 90}), Sum{}, byte), 0);
}

/// The mean of the values: an accumulator, a way to add to it, and a last step.
struct Mean {
  struct value_type {
    double sum;
    int count;
  };
  SUNDOG_FUNCTION void init(value_type& so_far) const { so_far = {0, 0}; }
  SUNDOG_FUNCTION void join(value_type& so_far, const value_type& other) const {
    so_far = {so_far.sum + other.sum, so_far.count + other.count};
  }
  SUNDOG_FUNCTION void add(value_type& so_far, double value) const { join(so_far, {value, 1}); }
  SUNDOG_FUNCTION double finish(const value_type& all) const { return all.sum / all.count; }
};

TEST_ON_EVERY_SPACE(Reducers, CanBeTheCallersOwn) {
  EXPECT_EQ(transform_reduce(exec, 1000, Mean{}, SUNDOG_LAMBDA(int i) { return i; }), 499.5);
  double mean = 0;
  parallel_reduce(
      exec, Range{1, 4}, SUNDOG_LAMBDA(int i, Mean::value_type& so_far) { Mean{}.add(so_far, i); },
      into(mean, Mean{}));
  EXPECT_EQ(mean, 2);
}

TEST_ON_EVERY_SPACE(ParallelReduce, FillsSeveralResultsOfAnyKind) {
  int count = -1;
  double product = -1;
  Located<int, Index<2>> least{};
  const View<float, Exec> peak("peak");
  const View<double, HostSpace> exact("exact");
  parallel_reduce(
      exec, "several", Box<2>({-4, -4}, {4, 4}),
      SUNDOG_LAMBDA(int i, int j, int& visits, double& doubled, Located<int, Index<2>>& best,
                    float& top, ExactAccumulator& sum) {
        visits += 1;
        doubled *= 2;
        if (const int value = (i - 1) * (i - 1) + j * j; value < best.value) best = {value, {i, j}};
        top = fmaxf(top, static_cast<float>(i * j));
        sum += i == 0 ? 1 : i == 1 ? 1e300 : i == 2 ? -1e300 : 0;
      },
      count, Prod<double>(product), MinLoc<int, Index<2>>(least), Max<float>(peak),
      ExactSum<double>(exact));
  EXPECT_EQ(count, 64);
  EXPECT_EQ(product, 0x1p64);
  EXPECT_EQ(least.index, Index<2>(1, 0));
  EXPECT_EQ(values_of(peak).front(), 16);
  EXPECT_EQ(exact(), 8);
}

TEST_ON_EVERY_SPACE(ParallelReduce, IntoAViewPrecedesTheNextLoop) {
  const View<std::int64_t, Exec> sum("sum");
  const View<std::int64_t*, Exec> sums("sums", 3);
  const auto add = SUNDOG_LAMBDA(int i, std::int64_t& so_far) { so_far += i; };
  for (int round = 0; round < 3; ++round) {
    parallel_reduce(exec, (2 - round) * 1000000, add, sum);
    parallel_for(exec, 1, SUNDOG_LAMBDA(int) { sums(round) = sum(); });
  }
  EXPECT_EQ(values_of(sums), (std::vector<std::int64_t>{1999999000000, 499999500000, 0}));
  EXPECT_TRUE(fails_with([&] { parallel_reduce(exec, 1, add, Sum<std::int64_t>{}); }, {"nowhere"}));
}

}  // namespace sundog::test
