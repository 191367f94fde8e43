#include <sundog/core.hpp>

#include <cstdlib>
#include <type_traits>

#include "core/settings.hpp"
#include "support/errors.hpp"

namespace sundog::test {
namespace {

static_assert(std::is_constructible_v<Index<2>, short, std::size_t>);
static_assert(!std::is_constructible_v<Index<2>, int>);
static_assert(!std::is_constructible_v<Index<2>, int, double>);
static_assert(!std::is_constructible_v<PerAxis<bool, 3>, bool, bool>);

TEST(Box, IsHalfOpen) {
  const Box<2> box({-4, -4}, {4, 3});
  EXPECT_EQ(box.size(), 56);
  EXPECT_TRUE(box.contains({-4, 2}));
  EXPECT_FALSE(box.contains({4, 2}));
  EXPECT_EQ(box.grown(1).extents(), Index<2>(10, 9));
}

TEST(Box, DisjointBoxesIntersectInNothing) {
  const Box<2> none = intersection(Box<2>({0, 0}, {2, 2}), Box<2>({5, 5}, {7, 7}));
  EXPECT_TRUE(none.empty());
  EXPECT_EQ(none.size(), 0);
}

TEST(PerAxis, TakesOneValueOrOneForEachAxis) {
  const PerAxis<int, 3> all = 2;
  const PerAxis<int, 3> each = {1, 2, 3};
  EXPECT_EQ(all[2], 2);
  EXPECT_EQ(each[2], 3);
}

TEST(Error, NamesThePeAndTheValues) {
  detail::reporting_rank() = 3;
  EXPECT_TRUE(fails_with([] { detail::fail("call: ", Index<2>(1, 2), " ", 0.5, " ", 7); },
                         {"PE 3: call: (1, 2) 0.5 7"}));
  detail::reporting_rank() = -1;
}

TEST(Settings, ABadValueIsNamedWithWhatIsAccepted) {
  setenv("SUNDOG_EXAMPLE", "4x", 1);
  EXPECT_TRUE(fails_with<InputError>([] { detail::integer_setting("SUNDOG_EXAMPLE", 1, 9); },
                                     {"SUNDOG_EXAMPLE=4x", "1 to 9"}));
  EXPECT_TRUE(fails_with<InputError>([] { detail::positive_setting("SUNDOG_EXAMPLE"); }, {"zero"}));
  EXPECT_TRUE(fails_with<InputError>([] { detail::choice_setting("SUNDOG_EXAMPLE", {"a", "b"}); },
                                     {"one of a, b"}));
  EXPECT_EQ(detail::choice_setting("SUNDOG_EXAMPLE", {"a", "4X"}), 1);
  unsetenv("SUNDOG_EXAMPLE");
  EXPECT_FALSE(detail::integer_setting("SUNDOG_EXAMPLE", 1, 9));
}

}  // namespace
}  // namespace sundog::test
