#include <algorithm>
#include <climits>
#include <cstdint>
#include <numeric>
#include <vector>

#include "exec/spaces.hpp"

namespace sundog::test {

/// Counts the visits to each point of a box. The last element counts those outside it.
template <int Rank, class Space>
struct CountVisits {
  template <class... Ints>
  SUNDOG_FUNCTION void operator()(Ints... indices) const {
    const Index<Rank> index(indices...);
    std::int64_t position = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      position = position * box.extent(axis) + index[axis] - box.low[axis];
    }
    atomic_add(&visits(box.contains(index) ? position : box.size()), 1);
  }

  Box<Rank> box;
  View<int*, Space> visits;
};

template <class Exec, int Rank>
void expect_one_visit_each(const Exec& exec, Box<Rank> box) {
  for (const Fastest fastest : {Fastest::first, Fastest::last}) {
    box.fastest = fastest;
    const View<int*, Exec> visits("visits", box.size() + 1);
    parallel_for(exec, "visit", box, CountVisits<Rank, Exec>{box, visits});
    std::vector<int> expected(box.size(), 1);
    expected.push_back(0);
    EXPECT_TRUE(values_of(visits) == expected) << to_string(box);
  }
}

TEST_ON_EVERY_SPACE(ParallelFor, VisitsEachPointOnce) {
  for (const int count : {0, 1, 257, 2100003}) expect_one_visit_each(exec, Box<1>(-5, count - 5));
  expect_one_visit_each(exec, Box<2>({-4, -4}, {4, 4}));
  expect_one_visit_each(exec, Box<2>({3, 9}, {5, 2}));
  expect_one_visit_each(exec, Box<2>({0, 0}, {600000, 2}));
  expect_one_visit_each(exec, Box<2>({1, -7}, {2100, 2222}));
  expect_one_visit_each(exec, Box<3>({0, 1, 2}, {1, 2, 70003}));
  expect_one_visit_each(exec, Box<3>({-1, 0, 1}, {130, 67, 290}));
  expect_one_visit_each(exec, Box<5>({0, -1, 2, 0, 1}, {3, 4, 9, 2, 12}));
}

TEST_ON_EVERY_SPACE(ParallelFor, ReachesTheEndsOfItsIndexType) {
  const View<int*, Exec> seen("seen", 300);
  const auto note = SUNDOG_LAMBDA(int i) { seen(INT_MAX - 1 - i) += 1; };
  parallel_for(exec, Range{INT_MAX - 300, INT_MAX}, note);
  EXPECT_EQ(values_of(seen), std::vector(300, 1));
  EXPECT_TRUE(fails_with([&] { parallel_for(exec, "far", 3000000000, note); },
                         {"parallel_for \"far\"", "3000000000", "int64_t"}));
  expect_one_visit_each(exec, Box<1>(1L << 40, (1L << 40) + 5));
  EXPECT_TRUE(fails_with([&] { parallel_for(exec, std::size_t{0} - 1, note); }, {"can't count"}));
}

TEST_ON_EVERY_SPACE(ParallelFor, CanTakeSubviews) {
  const View<int* [3], Exec> points("points", 2);
  parallel_for(
      exec, 2, SUNDOG_LAMBDA(std::size_t i) {
        const auto point = subview(points, i, all);
        for (int k = 0; k < point.extent(0); ++k) point(k) = 10 * static_cast<int>(i) + k;
      });
  EXPECT_EQ(values_of(points), (std::vector{0, 1, 2, 10, 11, 12}));
}

TEST_ON_EVERY_SPACE(ParallelFor, FindsElementsWithAnyStrides) {
  const View<std::int64_t*, Exec> offsets("offsets", 1);
  for (const std::int64_t stride : {-3L, 1L << 28, (1L << 29) - 1, -(5L << 30) - 1, 7L << 33}) {
    const View<std::int64_t**, LayoutStride, Exec> far(offsets.data(),
                                                       Strided<2>{{9, 9}, {stride, 2}});
    parallel_for(exec, Range{5, 6}, SUNDOG_LAMBDA(int i) { offsets(0) = &far(i, 3) - far.data(); });
    EXPECT_EQ(values_of(offsets).front(), 5 * stride + 6);
  }
}

TEST_ON_EVERY_SPACE(Atomics, LoseNoUpdate) {
  constexpr int count = 20001;
  const auto whole = view_of<Exec>(std::vector<std::int64_t>{0, 0, 0, -1, 0, 0, 0, -1, 0});
  const auto real = view_of<Exec>(std::vector<float>{0, 0, 0, 1});
  const View<int*, Exec> tickets("tickets", count);
  parallel_for(
      exec, count, SUNDOG_LAMBDA(int i) {
        tickets(atomic_add(&whole(0), 1)) += 1;
        atomic_sub(&whole(1), 2);
        atomic_or(&whole(2), std::int64_t{1} << i % 40);
        atomic_and(&whole(3), ~(std::int64_t{1} << i % 40));
        atomic_xor(&whole(4), 5);
        atomic_min(&whole(5), -i);
        if (atomic_compare_exchange(&whole(6), 0, 7) == 0) atomic_add(&whole(6), 1);
        if (atomic_exchange(&whole(7), 3) == -1) atomic_add(&whole(8), 1);
        atomic_add(&real(0), 0.5F);
        atomic_max(&real(1), static_cast<float>(i));
        atomic_min(&real(2), static_cast<float>(-i));
        if (i < 10) atomic_update(&real(3), [](float old) { return 2 * old; });
      });
  EXPECT_EQ(values_of(tickets), std::vector(count, 1));
  EXPECT_EQ(values_of(whole), (std::vector<std::int64_t>{count, -2L * count, (1L << 40) - 1,
                                                         -(1L << 40), 5, 1 - count, 8, 3, 1}));
  EXPECT_EQ(values_of(real), (std::vector<float>{10000.5F, count - 1, 1 - count, 1024}));
}

TEST_ON_EVERY_SPACE(ParallelScan, GivesThePrefixSumsInPlace) {
  for (const int count : {0, 1, 33, 256, 5000, 1000003}) {
    std::vector<std::int64_t> values(count);
    for (int i = 0; i < count; ++i) values[i] = i * 7 % 11;
    const auto a = view_of<Exec>(values);
    std::int64_t total = -1;
    parallel_scan(
        exec, "offsets", Range{-3, count - 3},
        SUNDOG_LAMBDA(int i, std::int64_t& running, bool final) {
          const std::int64_t own = a(i + 3);
          if (final) a(i + 3) = running;
          running += own;
        },
        total);
    EXPECT_EQ(total, std::reduce(values.begin(), values.end()));
    const std::vector<std::int64_t> inputs = values;
    std::exclusive_scan(inputs.begin(), inputs.end(), values.begin(), std::int64_t{0});
    EXPECT_TRUE(values_of(a) == values) << count;
  }
}

TEST_ON_EVERY_SPACE(ParallelScan, NeedsNoTotal) {
  const View<float*, Exec> a("a", 3);
  parallel_scan(
      exec, 3, SUNDOG_LAMBDA(int i, float& running, bool final) {
        running += 0.5F;
        if (final) a(i) = running;
      });
  EXPECT_EQ(values_of(a), (std::vector{0.5F, 1.0F, 1.5F}));
}

/// The latest value that is not zero. Its join doesn't commute.
struct Latest {
  using value_type = int;
  SUNDOG_FUNCTION void init(int& latest) const { latest = 0; }
  SUNDOG_FUNCTION void join(int& latest, const int& later) const {
    if (later != 0) latest = later;
  }
};

TEST_ON_EVERY_SPACE(ParallelScan, KeepsTheOrderOfItsJoins) {
  constexpr int count = 300000;
  const View<int*, Exec> a("a", count);
  const View<int, Exec> last("last");
  parallel_scan(
      exec, count,
      SUNDOG_LAMBDA(int i, int& latest, bool final) {
        if (i % 13 == 0) latest = i;
        if (final) a(i) = latest;
      },
      into(last, Latest{}));
  std::vector<int> expected(count);
  for (int i = 0; i < count; ++i) expected[i] = i - i % 13;
  EXPECT_TRUE(values_of(a) == expected);
  EXPECT_EQ(values_of(last).front(), expected.back());
}

}  // namespace sundog::test
