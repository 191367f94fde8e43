#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "exec/spaces.hpp"

namespace sundog::test {
namespace {

template <class Real = double, class Exec, class T>
Real exact_sum(const Exec& exec, const std::vector<T>& values) {
  return transform_reduce(exec, values.size(), ExactSum<Real>{}, Read{view_of<Exec>(values)});
}

/// Random values of both signs, with binary exponents from `low` to `high`.
template <class T>
std::vector<T> spread(int count, int low, int high) {
  std::mt19937_64 random(count + high);
  std::vector<T> values;
  for (const double fraction : random_doubles(count)) {
    values.push_back(static_cast<T>(
        std::ldexp(fraction * 0.987654321, low + static_cast<int>(random() % (high - low + 1)))));
  }
  return values;
}

/// `values`, their negations and `rest`, shuffled: the exact sum is `rest`.
template <class T>
std::vector<T> cancelling(std::vector<T> values, T rest) {
  const std::size_t count = values.size();
  for (std::size_t i = 0; i < count; ++i) values.push_back(-values[i]);
  values.push_back(rest);
  std::shuffle(values.begin(), values.end(), std::mt19937(count));
  return values;
}

TEST_ON_EVERY_SPACE(ExactSum, IsTheSameInAnyOrder) {
  std::vector<double> values{-1e16, 1, 1e16};
  do {
    EXPECT_EQ(exact_sum(exec, values), 1);
  } while (std::next_permutation(values.begin(), values.end()));
}

TEST_ON_EVERY_SPACE(ExactSum, LosesNoBitWhateverTheSpread) {
  for (const auto& [low, high] : {std::pair(0, 0),
                                  {-30, 5},
                                  {-60, 60},
                                  {-200, 250},
                                  {-1074, -950},
                                  {-1000, -960},
                                  {930, 1023},
                                  {-1074, 1023}}) {
    const double rest = std::ldexp(-0.7, low + 1);
    EXPECT_EQ(exact_sum(exec, cancelling(spread<double>(30001, low, high), rest)), rest) << low;
  }
  for (const auto& [low, high] : {std::pair(0, 0), {-50, 50}, {-149, -120}, {-149, 127}}) {
    const float rest = std::ldexp(0.7F, low + 1);
    EXPECT_EQ(exact_sum(exec, cancelling(spread<float>(30001, low, high), rest)), rest) << low;
  }
}

TEST_ON_EVERY_SPACE(ExactSum, AgreesWithWideIntegers) {
  __extension__ using Wide = __int128;
  std::vector<double> values = spread<double>(3000001, 60, 100);
  Wide sum = 0;
  for (double& value : values) {
    value = std::round(value);
    sum += static_cast<Wide>(value);
  }
  EXPECT_EQ(exact_sum(exec, values), static_cast<double>(sum));
  EXPECT_EQ(exact_sum<float>(exec, values), static_cast<float>(sum));
}

TEST_ON_EVERY_SPACE(ExactSum, CountsManyEqualValuesAmongZerosAndSubnormals) {
  std::vector<double> values;
  for (int i = 0; i < 1 << 15; ++i)
    values.insert(values.end(), {0.0, -0.0, -0.0, DBL_TRUE_MIN, 1.5});
  EXPECT_EQ(exact_sum(exec, values), 0x1.8p15);
  values.push_back(-0x1.8p15);
  EXPECT_EQ(exact_sum(exec, values), 0x1p15 * DBL_TRUE_MIN);
}

TEST_ON_EVERY_SPACE(ExactSum, RoundsOnceToNearestEven) {
  using Values = std::vector<double>;
  EXPECT_EQ(exact_sum(exec, Values{1, 0x1p-53}), 1);
  EXPECT_EQ(exact_sum(exec, Values{1, 0x1p-53, DBL_TRUE_MIN}), 1 + 0x1p-52);
  EXPECT_EQ(exact_sum(exec, Values{-1, -0x1p-52, -0x1p-53}), -1 - 0x1p-51);
  EXPECT_EQ(exact_sum(exec, Values{2, -0x1p-53}), 2);
  EXPECT_EQ(exact_sum(exec, Values{DBL_MIN, -DBL_TRUE_MIN}), std::nextafter(DBL_MIN, 0));
  EXPECT_EQ(exact_sum<float>(exec, Values{1, 0x1p-24, 0x1p-100}), 1 + 0x1p-23F);
  EXPECT_EQ(exact_sum<float>(exec, Values{0x1p-150}), 0);
  EXPECT_EQ(exact_sum<float>(exec, Values{0x1p-150, 0x1p-300}), FLT_TRUE_MIN);
  EXPECT_EQ(exact_sum(exec, Values{}), 0);
}

TEST_ON_EVERY_SPACE(ExactSum, HandlesOverflowInfinitiesAndNan) {
  using Values = std::vector<double>;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(exact_sum(exec, Values{DBL_MAX, DBL_MAX, -DBL_MAX}), DBL_MAX);
  EXPECT_EQ(exact_sum(exec, Values{DBL_MAX, 0x1p969}), DBL_MAX);
  EXPECT_EQ(exact_sum(exec, Values{DBL_MAX, 0x1p970}), infinity);
  EXPECT_EQ(exact_sum(exec, Values(5000, -DBL_MAX)), -infinity);
  EXPECT_EQ(exact_sum<float>(exec, Values{1e39}), infinity);
  EXPECT_EQ(exact_sum(exec, Values{1, -infinity, DBL_MAX, DBL_MAX}), -infinity);
  EXPECT_TRUE(std::isnan(exact_sum(exec, Values{infinity, 1, -infinity})));
  EXPECT_TRUE(std::isnan(exact_sum(exec, std::vector<float>{1, std::nanf("")})));
}

TEST(ExactAccumulator, CarriesBeforeAWordOverflows) {
  ExactAccumulator sum;
  sum += -0x1.fffffffffffffp0;
  for (int doubling = 0; doubling < 60; ++doubling) sum += ExactAccumulator(sum);
  EXPECT_EQ(sum.rounded(), -0x1.fffffffffffffp60);
}

}  // namespace
}  // namespace sundog::test
