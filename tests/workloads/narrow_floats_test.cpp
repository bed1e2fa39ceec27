// f16 and bf16: every bit pattern, against the formats' definitions.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "runtime/narrow.hpp"
#include "workloads/generate.hpp"
#include "workloads/items.hpp"

namespace lanewise::workloads {
namespace {

template <class T>
class narrow_floats : public testing::Test {
 protected:
  static constexpr int fraction_bits = std::is_same_v<T, half> ? 10 : 7;
  static constexpr int bias = std::is_same_v<T, half> ? 15 : 127;
  static constexpr int infinity_bits = (2 * bias + 1) << fraction_bits;
  static constexpr int sign_bit = 0x8000;

  static float value_of(int bits) { return std::bit_cast<T>(static_cast<std::uint16_t>(bits)); }

  /// Infinity's bits give the power of two that follows the greatest value.
  static double defined_size(int bits) {
    const int exponent = bits >> fraction_bits;
    const int significand = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
  }

  /// At each halfway point, and at the `Wide` numbers on either side of it.
  template <class Wide>
  static void check_rounding() {
    for (int below = 0; below < infinity_bits; ++below) {
      const auto tie = static_cast<Wide>((defined_size(below) + defined_size(below + 1)) / 2);
      for (const int sign : {0, sign_bit}) {
        const Wide signed_tie = sign == 0 ? tie : -tie;
        ASSERT_EQ(T(signed_tie).bits, sign | (below + below % 2));
        ASSERT_EQ(T(std::nextafter(signed_tie, Wide{0})).bits, sign | below);
        ASSERT_EQ(T(std::nextafter(signed_tie, 2 * signed_tie)).bits, sign | (below + 1));
      }
    }
  }
};

using both_types = testing::Types<half, bfloat16>;
TYPED_TEST_SUITE(narrow_floats, both_types);

TYPED_TEST(narrow_floats, every_value_widens_exactly_and_comes_back) {
  for (int bits = 0; bits < 65536; ++bits) {
    const float value = this->value_of(bits);
    const int size = bits & ~this->sign_bit;
    ASSERT_EQ(std::signbit(value), bits != size) << bits;
    if (size > this->infinity_bits) {
      ASSERT_TRUE(std::isnan(value) && std::isnan(float{TypeParam(value)})) << bits;
      continue;
    }
    ASSERT_EQ(std::abs(value), size == this->infinity_bits ? HUGE_VAL : this->defined_size(size)) << bits;
    ASSERT_EQ(TypeParam(value).bits, bits);
    ASSERT_EQ(TypeParam(double{value}).bits, bits);
  }
  EXPECT_EQ(detail::greatest_value<TypeParam>(), this->value_of(this->infinity_bits - 1));
}

TYPED_TEST(narrow_floats, round_once_to_the_nearest_and_ties_to_even) {
  this->template check_rounding<float>();
  this->template check_rounding<double>();
}

TYPED_TEST(narrow_floats, past_their_ends) {
  EXPECT_EQ(TypeParam(std::numeric_limits<float>::max()).bits, this->infinity_bits);
  EXPECT_EQ(TypeParam(-1e300).bits, this->sign_bit | this->infinity_bits);
  EXPECT_EQ(TypeParam(std::numeric_limits<float>::denorm_min()).bits, 0);
  EXPECT_EQ(TypeParam(-1e-300).bits, this->sign_bit);
  // NaNs whose payloads would be cut off, or carried into the sign.
  for (const std::uint32_t bits : {0x7f80'0001U, 0x7fff'ffffU, 0xffff'ffffU}) {
    EXPECT_TRUE(std::isnan(float{TypeParam(std::bit_cast<float>(bits))})) << bits;
  }
}

TYPED_TEST(narrow_floats, are_generated_as_other_floats_are) {
  const auto drawn = [](std::int64_t size, distribution spread) {
    return items_of(generate(dtype_of<TypeParam>, {size}, spread)).reals();
  };
  const std::size_t steps = 2 << this->fraction_bits;
  const std::vector<double> uniform = drawn(50'000, distribution::uniform);
  EXPECT_EQ(std::set(uniform.begin(), uniform.end()).size(), steps);
  EXPECT_EQ(std::ranges::min(uniform), 0);
  EXPECT_EQ(std::ranges::max(uniform), 1 - 1.0 / steps);
  EXPECT_TRUE(std::ranges::is_sorted(drawn(50'000, distribution::sorted)));
  const std::vector<double> shuffled = drawn(100'000, distribution::shuffled);
  EXPECT_EQ(std::set(shuffled.begin(), shuffled.end()).size(), steps);
  EXPECT_EQ(std::ranges::max(shuffled), steps - 1);
  const std::vector<double> bell = drawn(50'000, distribution::normal);
  EXPECT_NEAR(std::ranges::count_if(bell, [](double item) { return item < -1; }), 50'000 * 0.1587, 500);
}

}  // namespace
}  // namespace lanewise::workloads
