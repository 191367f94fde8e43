#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <sundog/view.hpp>

#include "support/errors.hpp"

namespace sundog {
namespace {

TEST(Kokkos, AViewSharesItsElementsLabelAndLifetime) {
  const Kokkos::ScopeGuard kokkos;
  Kokkos::View<double* [3], Kokkos::LayoutLeft, Kokkos::HostSpace> theirs("theirs", 5);
  theirs(4, 1) = 7;
  const View<double* [3], LayoutLeft, HostSpace> ours(theirs);
  EXPECT_EQ(&ours(4, 1), &theirs(4, 1));
  EXPECT_EQ(ours.label(), "theirs");
  EXPECT_EQ(theirs.use_count(), 2);

  const View<double*, LayoutStride, HostSpace> row(Kokkos::subview(theirs, 4, Kokkos::ALL));
  EXPECT_TRUE(test::fails_with([&] { View<double**, LayoutLeft, CudaSpace>{theirs}; },
                               {"\"theirs\"", "Host", "CudaSpace"}));
  theirs = {};
  EXPECT_EQ(row(1), 7);
}

}  // namespace
}  // namespace sundog
