// PEs that disagree, or that leave.

#include <chrono>

#include "collective/pool.hpp"
#include "support/errors.hpp"
#include "support/routes.hpp"

namespace sundog::test {
namespace {

/// The ranks from the parameter on make another call. On nodes of two, that is half a node or all.
class Mismatch : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(FromRank, Mismatch, testing::Values(2, 3),
                         testing::PrintToStringParamName());

TEST_P(Mismatch, FailsOnEveryPeAndNamesBothSides) {
  on_pes(4, [](Pe& pe) {
    const bool odd = pe.rank() >= GetParam();
    const Pool<float> floats(100'000);
    const Pool<int> ints(8);
    const std::vector<float> ones(100'000, 1);
    const View<float*> eight = floats.part(0, 8);

    for (const Algorithm algorithm : every_algorithm) {
      floats.write(ones);
      const auto sum = [&](std::int64_t count) {
        allreduce(pe, floats.part(0, count), floats.part(0, count), Sum{}, {algorithm});
      };
      EXPECT_TRUE(
          fails_with([&] { sum(odd ? 6 : 8); }, {"count 8", "count 6", "mismatch_test.cpp"}));
      EXPECT_TRUE(fails_with([&] { sum(odd ? 0 : 100'000); }, {"count 0", "count 100000"}));
      EXPECT_TRUE(fails_with([&] { sum(odd ? 500 : 90'000); }, {"count 500", "count 90000"}));
      EXPECT_TRUE(floats.holds(ones));
      sum(100'000);
      EXPECT_TRUE(floats.holds(std::vector<float>(100'000, 4)));
    }

    const auto differ = [&](const auto& usual, const auto& other, std::string_view a,
                            std::string_view b) {
      return fails_with([&] { odd ? other() : usual(); }, {a, b});
    };
    const auto sum = [&] { allreduce(pe, eight, eight, Sum{}); };
    EXPECT_TRUE(differ(
        sum, [&] { allreduce(pe, ints.part(0, 8), ints.part(0, 8), Sum{}); }, "type float",
        "type int"));
    EXPECT_TRUE(differ(sum, [&] { allreduce(pe, eight, eight, Max{}); }, "op Sum", "op Max"));
    EXPECT_TRUE(differ(
        sum, [&] { allreduce(pe, eight, eight, Sum{}, {Algorithm::ring}); }, "allreduce",
        "algorithm ring"));
    EXPECT_TRUE(differ(sum, [&] { pe.barrier(); }, "allreduce", "barrier"));
    EXPECT_TRUE(differ([&] { broadcast(pe, eight, 0); }, [&] { broadcast(pe, eight, 1); }, "root 0",
                       "root 1"));
    EXPECT_TRUE(differ([&] { (void)allreduce(pe, 1.0, Sum{}); },
                       [&] { (void)allreduce(pe, 1.0, Min{}); }, "Sum", "Min"));
  });
}

TEST(Departure, ReleasesThoseInAnAllreduce) {
  if (!can_run(3)) GTEST_SKIP() << "too few processes";
  for (const bool throws : {true, false}) {
    const auto start = std::chrono::steady_clock::now();
    const auto program = [throws](Pe& pe) {
      const View<float*> buffer("buffer", 100'000);
      allreduce(pe, buffer, buffer, Sum{}, {Algorithm::ring});
      if (pe.rank() == 1 && throws) throw Error("out of coffee");
      if (pe.rank() == 1) return;
      allreduce(pe, buffer, buffer, Sum{}, {Algorithm::ring});
      ADD_FAILURE() << "the allreduce ended without PE 1";
    };
    EXPECT_TRUE(fails_with([&] { on_pes(3, program); }, {throws ? "out of coffee" : "PE 1"}));
    EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(2));
  }
}

}  // namespace
}  // namespace sundog::test
