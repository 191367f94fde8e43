// Random lists of stages, over ranks, shapes, staggering, walls, depths and PE grids.

#include "stencil/list_trial.hpp"
#include "support/setting.hpp"

namespace sundog::test {
namespace {

template <class A, class B, int Rank>
void run_trials(unsigned seeds) {
  constexpr bool is_checked = SUNDOG_CHECKED;
  if (is_launched() || is_checked || SUNDOG_DETAIL_SANITIZED) seeds /= 4;
  const auto first = static_cast<unsigned>(GTEST_FLAG_GET(random_seed)) * 1000;
  for (unsigned seed = first; seed < first + seeds; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    // With so little room, a GPU takes deep passes by slabs: a few, many, or the thinnest.
    const Setting room("SUNDOG_FUSION_MIB", std::array{"", "0.02", "", "0.004", "1e-9"}[seed % 5]);
    ListTrial<A, B, Rank>(seed).run();
  }
}

TEST(RandomLists, Line) { run_trials<float, float, 1>(60); }
TEST(RandomLists, SquareOfArraysAndBytes) {
  run_trials<std::array<float, 3>, std::uint8_t, 2>(120);
}
TEST(RandomLists, Cube) { run_trials<float, double, 3>(80); }

}  // namespace
}  // namespace sundog::test
