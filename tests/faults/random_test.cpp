// Seeded random programs, with jitter, against a serial model. SUNDOG_TEST_OPERATIONS sets their
// length in all, and SUNDOG_TEST_SEED picks others.

#include <gtest/gtest.h>

#include "core/settings.hpp"
#include "faults/random_parts.hpp"
#include "support/routes.hpp"
#include "support/setting.hpp"

namespace sundog::test {
namespace {

void run_program(const Pe& pe, unsigned seed, std::int64_t operations) {
  Dice dice(seed);
  RandomAccess access(pe, dice);
  RandomHalos halos(pe, dice);
  RandomCollectives collectives(pe, dice);
  for (std::int64_t i = 0; i < operations; ++i) {
    const int kind = dice.between(0, 9);
    try {
      kind < 4 ? access.step() : kind < 7 ? halos.step() : collectives.step();
    } catch (const Error& error) {
      throw std::runtime_error(detail::concat("in operation ", i, ": ", error.what()));
    }
  }
  pe.barrier();
}

class Random : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(OnPes, Random, testing::Values(2, 3, 4),
                         testing::PrintToStringParamName());

TEST_P(Random, ProgramsMatchASerialModelUnderJitter) {
  using detail::integer_setting;
  const auto operations = integer_setting("SUNDOG_TEST_OPERATIONS", 1, INT64_MAX).value_or(6000);
  const auto seed = 8 * integer_setting("SUNDOG_TEST_SEED", 0, 1 << 20).value_or(0) + GetParam();
  const Setting jitter("SUNDOG_JITTER", std::to_string(seed));
  const Setting no_hang("SUNDOG_TIMEOUT", "60");
  on_pes(GetParam(), [&](Pe& pe) { run_program(pe, seed, (operations + 2) / 3); });
}

}  // namespace
}  // namespace sundog::test
