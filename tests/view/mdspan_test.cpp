// The mdspan here is the one that comes with CUDA's toolkit. It needs no GPU.

#include <cuda/std/mdspan>

#include <gtest/gtest.h>

#include <sundog/view.hpp>

#include "support/errors.hpp"

namespace sundog {
namespace {

namespace stdx = cuda::std;
using test::fails_with;

template <class Layout>
using Matrix = stdx::mdspan<int, stdx::dextents<int, 2>, Layout>;

TEST(Mdspan, BecomesAViewOfTheSameElements) {
  int values[12] = {};
  const Matrix<stdx::layout_left> theirs(values, 3, 4);
  const View<const int**, LayoutLeft, HostSpace> ours(theirs);
  EXPECT_EQ(ours.extents(), Index<2>(3, 4));
  EXPECT_EQ(&ours(1, 2), &theirs(1, 2));
  EXPECT_TRUE(fails_with([&] { View<int**, LayoutRight, HostSpace>{theirs}; }, {"(1, 3)"}));
}

TEST(Mdspan, IsMadeFromAViewThatItCanDescribe) {
  const View<int**, HostSpace> whole("whole", 3, 4);
  EXPECT_EQ(&to_mdspan<Matrix<stdx::layout_right>>(whole)(2, 1), &whole(2, 1));
  const auto part = subview(whole, all, Range{1, 3});
  EXPECT_EQ(&to_mdspan<Matrix<stdx::layout_stride>>(part)(2, 1), &whole(2, 2));

  EXPECT_TRUE(fails_with([&] { to_mdspan<Matrix<stdx::layout_right>>(part); }, {"\"whole\""}));
  using Square = stdx::mdspan<int, stdx::extents<int, 3, 3>>;
  EXPECT_TRUE(fails_with([&] { to_mdspan<Square>(whole); }, {"(3, 4)"}));
}

}  // namespace
}  // namespace sundog
