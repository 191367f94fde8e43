#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "exec/spaces.hpp"

namespace sundog::test {
namespace {

/// A random block of a random array's elements, with its axes in a random order.
Strided<3> random_shape(std::mt19937& random, const Index<3>& extents, std::int64_t& offset) {
  std::array order{0, 1, 2};
  std::shuffle(order.begin(), order.end(), random);
  const bool gaps = random() % 2 == 0;
  Strided<3> shape{extents, {}};
  std::int64_t stride = gaps && random() % 3 == 0 ? 2 : 1;
  offset = gaps ? static_cast<std::int64_t>(random() % 4) : 0;
  for (const int axis : order) {
    const bool reversed = gaps && random() % 8 == 0;
    shape.strides[axis] = reversed ? -stride : stride;
    if (reversed) offset += stride * (extents[axis] - 1);
    stride *= extents[axis] + (gaps ? static_cast<std::int64_t>(random() % 3) : 0);
  }
  return shape;
}

/// Compares whole buffers, so that a write into a gap is seen too.
template <class T, class To, class From>
void check_random_copies() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  for (int round = 0; round < 40; ++round) {
    const unsigned most = round % 8 == 0 ? 70 : 6;
    const Index<3> extents(1 + random() % most, 1 + random() % most, 1 + random() % most);
    std::vector<T> source(2 * (extents + Index<3>::filled(2)).product() + 4);
    for (T& element : source) {
      for (auto& byte : element) byte = static_cast<std::uint8_t>(random() | 1);
    }
    std::vector<T> expected(source.size());
    std::int64_t to_offset = 0;
    std::int64_t from_offset = 0;
    const Strided<3> to_shape = random_shape(random, extents, to_offset);
    const Strided<3> from_shape = random_shape(random, extents, from_offset);

    const View<T***, LayoutStride, HostSpace> to(expected.data() + to_offset, to_shape);
    const View<T***, LayoutStride, HostSpace> from(source.data() + from_offset, from_shape);
    const auto to_buffer = view_of<To>(expected);
    const auto from_buffer = view_of<From>(source);
    for (int i = 0; i < extents[0]; ++i) {
      for (int j = 0; j < extents[1]; ++j) {
        for (int k = 0; k < extents[2]; ++k) to(i, j, k) = from(i, j, k);
      }
    }
    deep_copy(View<T***, LayoutStride, To>(to_buffer.data() + to_offset, to_shape),
              View<T***, LayoutStride, From>(from_buffer.data() + from_offset, from_shape));
    ASSERT_TRUE(values_of(to_buffer) == expected)
        << From::name() << " to " << To::name() << ", round " << round;
  }
}

template <int Bytes>
using Cell = std::array<std::uint8_t, Bytes>;

TEST(DeepCopy, WorksBetweenAnyStridesAndSpaces) {
  using Device = std::conditional_t<SUNDOG_DEFAULT_CUDA, CudaSpace, MockDeviceSpace>;
  check_random_copies<Cell<8>, Device, Device>();
  check_random_copies<Cell<3>, Device, Device>();
  check_random_copies<Cell<4>, Device, HostSpace>();
  check_random_copies<Cell<32>, HostSpace, Device>();
  if constexpr (SUNDOG_DEFAULT_CUDA) {
    check_random_copies<Cell<2>, CudaPinnedSpace, CudaSpace>();
    check_random_copies<Cell<2>, CudaSpace, CudaManagedSpace>();
    check_random_copies<Cell<2>, CudaManagedSpace, HostSpace>();
    check_random_copies<Cell<2>, MockDeviceSpace, CudaSpace>();
  }
}

std::vector<int> counting(int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_ON_EVERY_SPACE(DeepCopy, BringsOnePlaneToTheHost) {
  const auto flat = view_of<Exec>(counting(512));
  const View<int***, LayoutLeft, Exec> cube(flat.data(), 8, 8, 8);
  const auto plane = create_mirror_view_and_copy(subview(cube, all, 3, all));
  for (int i = 0; i < 8; ++i) {
    for (int k = 0; k < 8; ++k) EXPECT_EQ(plane(i, k), i + 8 * 3 + 64 * k);
  }
}

TEST_ON_EVERY_SPACE(DeepCopy, FillsFromAValueAndReadsAScalar) {
  const View<double**, Exec> a("a", 2, 3);
  deep_copy(a, 1);
  deep_copy(exec, subview(a, all, 1), 2.5);
  EXPECT_EQ(values_of(a), (std::vector<double>{1, 2.5, 1, 1, 2.5, 1}));
  double one = 0;
  deep_copy(one, subview(a, 1, 1));
  EXPECT_EQ(one, 2.5);

  const View<Cell<3>*, Exec> many("many", 300001);
  deep_copy(many, Cell<3>{1, 2, 3});
  EXPECT_TRUE(values_of(many) == std::vector(300001, Cell<3>{1, 2, 3}));
}

TEST_ON_EVERY_SPACE(DeepCopy, AllowsOverlap) {
  const auto a = view_of<Exec>(counting(6));
  deep_copy(a, a);
  EXPECT_EQ(values_of(a), counting(6));
  deep_copy(subview(a, Range{1, 6}), subview(a, Range{0, 5}));
  EXPECT_EQ(values_of(a), (std::vector{0, 0, 1, 2, 3, 4}));
  deep_copy(View<int**, LayoutLeft, Exec>(a.data(), 2, 3),
            View<int**, LayoutRight, Exec>(a.data(), 2, 3));
  EXPECT_EQ(values_of(a), (std::vector{0, 2, 0, 3, 1, 4}));
}

TEST_ON_EVERY_SPACE(DeepCopy, RefusesDifferentExtents) {
  const View<int**, Exec> a("a", 2, 3);
  const View<int**, HostSpace> b("b", 3, 2);
  EXPECT_TRUE(fails_with([&] { deep_copy(a, b); }, {"\"a\"", "(2, 3)", "\"b\"", "(3, 2)"}));
  EXPECT_NO_THROW(deep_copy(View<int**, Exec>("none", 0, 3), View<int**, HostSpace>("nil", 0, 3)));
}

TEST_ON_EVERY_SPACE(Allocation, ThatIsTooLargeFailsAndLeavesTheSpaceUsable) {
  EXPECT_TRUE(fails_with([] { View<char*, Exec>("vast", 1L << 46); },
                         {"\"vast\"", Exec::memory_space::name(), "no room"}));
  EXPECT_EQ(values_of(View<int*, Exec>("small", 2)), (std::vector{0, 0}));
}

}  // namespace
}  // namespace sundog::test
