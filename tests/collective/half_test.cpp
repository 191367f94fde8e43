#include <sundog/core/half.hpp>

#include <cmath>

#include <gtest/gtest.h>

namespace sundog::test {
namespace {

static_assert(std::is_trivial_v<half> && sizeof(half) == 2);
static_assert(std::is_trivial_v<bfloat16> && sizeof(bfloat16) == 2);

template <class T>
class ShortFloat : public testing::Test {};
using ShortFloats = testing::Types<half, bfloat16>;
TYPED_TEST_SUITE(ShortFloat, ShortFloats, );

/// The value of a positive bit pattern by the standard's formula; for infinity's, the power of two
/// that would come next.
template <class T>
double value_of(int bits) {
  using Limits = std::numeric_limits<T>;
  const int one = 1 << (Limits::digits - 1);
  const int scale = Limits::min_exponent - Limits::digits;
  return bits < one ? std::ldexp(bits, scale)
                    : std::ldexp(one + bits % one, scale + bits / one - 1);
}

TYPED_TEST(ShortFloat, EveryValueConvertsExactlyAndEveryTieRoundsToEven) {
  using T = TypeParam;
  for (int bits = 0; bits < std::numeric_limits<T>::infinity().bits(); ++bits) {
    const double value = value_of<T>(bits);
    ASSERT_EQ(static_cast<float>(T::from_bits(bits)), value);
    ASSERT_EQ(static_cast<float>(T::from_bits(bits | 0x8000)), -value);
    ASSERT_EQ(T(-value).bits(), bits | 0x8000);

    const double tie = (value + value_of<T>(bits + 1)) / 2;
    ASSERT_EQ(T(static_cast<float>(tie)).bits(), bits + bits % 2);
    ASSERT_EQ(T(std::nextafter(static_cast<float>(tie), 0.0F)).bits(), bits);
    // These two are ties once they are floats, so rounding twice gets one of them wrong.
    ASSERT_EQ(T(std::nextafter(tie, 0.0)).bits(), bits);
    ASSERT_EQ(T(std::nextafter(tie, HUGE_VAL)).bits(), bits + 1);
  }
}

TYPED_TEST(ShortFloat, KeepsInfinitiesAndNaN) {
  using T = TypeParam;
  EXPECT_EQ(T(-HUGE_VALF), -HUGE_VALF);
  EXPECT_EQ(T(1e300), HUGE_VALF);
  EXPECT_TRUE(std::isnan(float{std::numeric_limits<T>::quiet_NaN()}));
  for (const std::uint32_t nan : {0x7f800001U, 0x7fc00000U, 0xffffffffU}) {
    EXPECT_TRUE(std::isnan(float{T(detail::same_bits<float>(nan))}));
  }
}

TEST(ShortFloats, HaveTheirPublishedLimits) {
  EXPECT_EQ(std::numeric_limits<half>::max(), 65504);
  EXPECT_EQ(std::numeric_limits<half>::min(), 0x1p-14);
  EXPECT_EQ(std::numeric_limits<half>::epsilon(), 0x1p-10);
  EXPECT_EQ(std::numeric_limits<bfloat16>::lowest(), -0x1.fep127);
  EXPECT_EQ(std::numeric_limits<bfloat16>::epsilon(), 0x1p-7);
}

TEST(ShortFloats, ComputeInFloatAndRoundWhenStored) {
  bfloat16 total = 256;
  EXPECT_EQ(total + bfloat16(1), 257);
  EXPECT_EQ(total += 1, 256);
  EXPECT_EQ(total /= 4, 64);
}

}  // namespace
}  // namespace sundog::test
