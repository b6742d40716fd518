// A sum of doubles that does not depend on their order. It is one long fixed-point number, cut into limbs of 36 bits
// that each have a 64-bit integer to themselves, so 2^27 terms can be added without a carry. Integer addition is
// associative: kernels add their terms with atomics, in any order, and get the same bits.
#pragma once

#include "targets/intrinsics.hpp"

namespace quiver {

inline constexpr int limbs_per_sum = 64;

// A double covers three limbs. An infinity or a NaN goes to the last one.
struct LimbTerm {
  int limb;
  std::int64_t amount;
};

namespace exact_sum {
inline constexpr int limb_bits = 36;
inline constexpr int least_exponent = -1074;
} // namespace exact_sum

// Part 0, 1 or 2 of a value.
QUIVER_INLINE LimbTerm limb_term(double value, int part) {
  using exact_sum::limb_bits;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const int exponent = static_cast<int>(bits >> 52) & 0x7ff;
  if (exponent == 0x7ff) return {limbs_per_sum - 1, 1};
  const std::uint64_t mantissa = (bits & ((1ULL << 52) - 1)) | (exponent != 0 ? 1ULL << 52 : 0);
  const int position = exponent != 0 ? exponent - 1 : 0;
  const int skipped = part * limb_bits - position % limb_bits;
  const std::uint64_t moved = skipped <= 0 ? mantissa << -skipped : skipped < 64 ? mantissa >> skipped : 0;
  const auto amount = static_cast<std::int64_t>(moved & ((1ULL << limb_bits) - 1));
  return {position / limb_bits + part, (bits >> 63) != 0 ? -amount : amount};
}

// The sum is that of its limbs' values, taken in any fixed order.
QUIVER_INLINE double limb_value(int limb, std::int64_t amount) {
  if (amount == 0) return 0;
  if (limb == limbs_per_sum - 1) return std::bit_cast<double>(0x7ff8ULL << 48);
  return std::ldexp(static_cast<double>(amount), limb * exact_sum::limb_bits + exact_sum::least_exponent);
}

} // namespace quiver
