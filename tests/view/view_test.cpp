#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <sundog/view.hpp>

#include "support/errors.hpp"

namespace sundog {
namespace {

using test::fails_with;

static_assert(std::same_as<View<int**>::array_layout, LayoutRight>);
static_assert(std::same_as<View<int**, CudaSpace>::array_layout, LayoutLeft>);
static_assert(std::same_as<View<int**, MockDeviceSpace, LayoutRight>::array_layout, LayoutRight>);
static_assert(std::same_as<View<int* [2][3]>::const_data_type, const int* [2][3]>);
static_assert(std::convertible_to<View<int* [3]>, View<const int**, LayoutStride>>);
static_assert(!std::convertible_to<View<const int*>, View<int*>>);
static_assert(!std::convertible_to<View<int* [3]>, View<int* [4]>>);
static_assert(!std::convertible_to<View<int*, MockDeviceSpace>, View<int*, HostSpace>>);
static_assert(!std::convertible_to<View<int**, LayoutLeft>, View<int**, LayoutRight>>);

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): its lifetime is what is tested
const View<int*> outlives_main("outlives main", 1 << 20);

TEST(View, StridesFollowTheLayout) {
  const View<float** [3]> right("right", 4, 5);
  EXPECT_EQ(right.extents(), Index<3>(4, 5, 3));
  EXPECT_EQ(right.strides(), Index<3>(15, 3, 1));
  EXPECT_EQ(&right(2, 3, 1) - right.data(), 40);
  EXPECT_EQ((&right[{2, 3, 1}]), &right(2, 3, 1));

  const View<float** [3], LayoutLeft> left("left", 4, 5, 3);
  EXPECT_EQ(left.strides(), Index<3>(1, 4, 20));
  EXPECT_EQ(&left(2, 3, 1) - left.data(), 34);

  const View<float**, LayoutStride> strided({.label = "strided"}, Strided<2>{{3, 4}, {2, 10}});
  EXPECT_EQ(&strided(2, 3) - strided.data(), 34);
  EXPECT_EQ(strided.span(), 35);
  EXPECT_FALSE(strided.is_contiguous());
}

TEST(View, HasRanksZeroToEight) {
  const View<double> scalar("scalar");
  scalar() = 2;
  EXPECT_EQ(*scalar.data(), 2);
  EXPECT_EQ(scalar.size(), 1);
  const View<char***** [2][1][3]> eight("eight", 2, 1, 2, 3, 2);
  EXPECT_EQ(&eight(1, 0, 1, 2, 1, 1, 0, 2) - eight.data(), eight.size() - 1);
}

TEST(View, PaddingAlignsEveryRow) {
  const View<std::array<float, 3>***> right({.label = "right", .padded = true}, 2, 3, 5);
  const View<double**, LayoutLeft> left({.label = "left", .padded = true}, 17, 3);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&right(1, 1, 0)) % 128, 0);
  EXPECT_EQ(left.strides(), Index<2>(1, 32));
  EXPECT_EQ(left.size(), 51);
  EXPECT_FALSE(left.is_contiguous());
}

TEST(View, ElementsStartWithTheirDefaultValue) {
  struct Seven {
    int value = 7;
  };
  EXPECT_EQ(View<Seven**>("sevens", 3, 5)(2, 4).value, 7);
  EXPECT_EQ(View<std::complex<double>*>("complex", 3)(2), 0.0);
  EXPECT_EQ(outlives_main((1 << 20) - 1), 0);
  for (int round = 0; round < 2; ++round) {  // the second reuses the first one's memory
    const View<int*> small("small", 100);
    EXPECT_EQ(std::exchange(small(50), 1), 0);
  }
}

TEST(View, CopiesShareTheElementsAndTheLabel) {
  View<int*> first("shared", 4);
  const View<const int*> second = first;
  first(3) = 9;
  EXPECT_EQ(first.use_count(), 2);
  first = {};
  EXPECT_EQ(second.use_count(), 1);
  EXPECT_EQ(second(3), 9);
  EXPECT_EQ(second.label(), "shared");
  EXPECT_EQ(first.size(), 0);
}

TEST(View, ThreadsCanCopyOneAtOnce) {
  const View<int*> view("view", 1);
  const auto copy_often = [&] { std::vector<View<int*>> copies(20000, view); };
  std::thread other(copy_often);
  copy_often();
  other.join();
  EXPECT_EQ(view.use_count(), 1);
}

TEST(View, CanUseOrShareForeignMemory) {
  auto memory = std::make_shared<std::array<int, 6>>();
  const std::weak_ptr watcher = memory;
  const View<int**> unmanaged(memory->data(), 2, 3);
  EXPECT_EQ(&unmanaged(1, 2), &memory->back());
  EXPECT_EQ(unmanaged.use_count(), 0);

  View<int*> sharing(memory->data(), {{6}, {1}}, detail::Owner::holding("theirs", memory));
  memory.reset();
  EXPECT_FALSE(watcher.expired());
  sharing = {};
  EXPECT_TRUE(watcher.expired());
}

TEST(View, OffsetsHave64Bits) {
  const View<char**> big({.label = "big", .initialize = false}, 70000, 70000);
  EXPECT_EQ(&big(69999, 69999) - big.data(), 4899999999);
}

TEST(View, RefusesExtentsThatCannotBe) {
  EXPECT_TRUE(fails_with([] { View<int**>("a", 3, -1); }, {"\"a\"", "(3, -1)", "negative"}));
  EXPECT_TRUE(fails_with([] { View<int**>("a", 1L << 40, 1L << 40); }, {"\"a\"", "too large"}));
  EXPECT_TRUE(fails_with([] { View<char*>("a", 1L << 46); },
                         {"\"a\"", "HostSpace", "70368744177664 bytes"}));
  EXPECT_TRUE(fails_with([] { View<int* [3]>("a", 2, 4); }, {"\"a\"", "(2, 4)", "(2, 3)"}));
  EXPECT_TRUE(fails_with([] { View<int*, LayoutStride>({.label = "a"}, Strided<1>{4, -1}); },
                         {"\"a\"", "strides (-1)"}));
}

TEST(View, AConversionChecksExtentsAndStrides) {
  const View<int**, LayoutStride> strided = View<int**, LayoutLeft>("a", 2, 3);
  EXPECT_EQ((View<int* [3], LayoutLeft>(strided).data()), strided.data());
  EXPECT_TRUE(fails_with([&] { View<int**, LayoutRight>{strided}; }, {"\"a\"", "strides (1, 2)"}));
  EXPECT_TRUE(fails_with([&] { View<int* [4], LayoutLeft>{strided}; }, {"\"a\"", "(2, 4)"}));
}

TEST(Subview, SelectsElementsAndKeepsTheLayoutWhereItCan) {
  const View<int** [6]> cube("cube", 4, 5);
  const auto plane = subview(cube, Range{1, 3}, 2, std::pair(2, 6));
  static_assert(std::same_as<decltype(plane)::array_layout, LayoutRight>);
  EXPECT_EQ(plane.extents(), Index<2>(2, 4));
  EXPECT_EQ(&plane(1, 3), &cube(2, 2, 5));
  EXPECT_EQ(plane.label(), "cube");

  const auto column = subview(plane, all, 1);
  static_assert(std::same_as<decltype(column)::array_layout, LayoutStride>);
  EXPECT_EQ(&column(1), &cube(2, 2, 3));
  EXPECT_EQ(&subview(cube, 3, 4, 5)(), &cube(3, 4, 5));
  EXPECT_EQ(&subview(cube, Box<3>({1, 2, 3}, {2, 4, 6}))(0, 1, 2), &cube(1, 3, 5));
  EXPECT_EQ(subview(cube, Range{4, 4}, all, all).size(), 0);
  EXPECT_TRUE(subview(cube, 1, all, all).is_contiguous());
  EXPECT_EQ(cube.use_count(), 3);
}

TEST(Subview, RefusesSlicesOutOfBounds) {
  const View<int**> a("a", 4, 5);
  EXPECT_TRUE(fails_with([&] { subview(a, all, Range{2, 6}); }, {"\"a\"", "2 to 6", "axis 1"}));
  EXPECT_TRUE(fails_with([&] { subview(a, 4, all); }, {"axis 0", "extent is 4"}));
  EXPECT_TRUE(fails_with([&] { subview(a, Range{3, 2}, all); }, {"3 to 2"}));
}

TEST(Mirror, IsAnAliasOnlyWhereTheHostCanReach) {
  const View<int**> host("host", 3, 4);
  EXPECT_EQ(create_mirror_view(host).data(), host.data());
  EXPECT_NE(create_mirror(host).data(), host.data());

  const View<const int**, MockDeviceSpace> device = View<int**, MockDeviceSpace>("device", 3, 4);
  const auto mirror = create_mirror_view(device);
  static_assert(std::same_as<decltype(mirror), const View<int**, LayoutLeft, HostSpace>>);
  EXPECT_NE(mirror.data(), device.data());
  EXPECT_EQ(mirror.extents(), device.extents());
  EXPECT_EQ(mirror.label(), "device_mirror");
  EXPECT_EQ(create_mirror_view(MockDeviceSpace{}, device).data(), device.data());
}

TEST(Mirror, OfAStridedViewHasItsOrderAndNoGaps) {
  const View<int***, LayoutLeft> cube("cube", 3, 4, 5);
  EXPECT_EQ(create_mirror(subview(cube, 1, all, all)).strides(), Index<2>(1, 4));
}

}  // namespace
}  // namespace sundog
