// The few operations that a GPU does in its own way. Each has a portable twin, which the host target uses.
#pragma once

#include "targets/index.hpp"

#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace quiver {

// a * b + c. The compiler never fuses on its own, so every variant of a kernel rounds in the same places.
template <class T> QUIVER_INLINE T mad(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#elif defined(__FMA__) && defined(__AVX2__)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

// To within a unit in the last place, for an argument of ordinary size.
template <class T> QUIVER_INLINE T reciprocal(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4) {
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  } else
#endif
    return T{1} / x;
}

// The larger of `largest` and |x|, or NaN if either is.
QUIVER_INLINE float max_magnitude(float largest, float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(largest), "f"(std::fabs(x)));
  return result;
#else
  return largest > std::fabs(x) || std::isnan(largest) ? largest : std::fabs(x);
#endif
}

// The sine and cosine of pi x, for x in [-1, 1]. In single precision the absolute error is below 5e-7.
template <class T> QUIVER_INLINE void sin_cos_pi(T& sine, T& cosine, T x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4)
    __sincosf(std::numbers::pi_v<float> * x, &sine, &cosine);
  else
    sincospi(x, &sine, &cosine);
#else
  // Taylor series for half the angle, which vector registers can sum.
  const T y = static_cast<T>(std::numbers::pi / 2) * x;
  T s = 1;
  T c = 1;
  QUIVER_UNROLL
  for (int n = std::is_same_v<T, Like<float, T>> ? 12 : 20; n > 0; n -= 2) {
    s = mad(static_cast<T>(-1.0 / (n * (n + 1))) * (y * y), s, T{1});
    c = mad(static_cast<T>(-1.0 / (n * (n - 1))) * (y * y), c, T{1});
  }
  s = y * s;
  sine = 2 * s * c;
  cosine = (c - s) * (c + s);
#endif
}

// A double from its two words, and back.
QUIVER_INLINE double join_words(std::uint32_t low, std::uint32_t high) {
  return std::bit_cast<double>(low | (std::uint64_t{high} << 32));
}
QUIVER_INLINE std::uint32_t word_of(double x, int which) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(x) >> (32 * which));
}

// 16-bit fixed point: x in [-1, 1] is stored as 32768 + round(32766 x). A GPU converts integers slowly, so the bits
// are moved into a float's mantissa instead. With this unit, one multiply-add then removes the offset exactly.
inline constexpr float fixed_one = 32766.0F;
inline constexpr float fixed_unit = 0x1p-15F + 0x1p-29F;

template <class Word> QUIVER_INLINE Like<float, Word> from_fixed(Word word, int which) {
#ifdef __CUDA_ARCH__
  const float biased = __uint_as_float(__byte_perm(word, 0x4b000000U, which == 0 ? 0x7610 : 0x7632));
  return fmaf(biased, fixed_unit, -(0x1p23F + 0x1p15F) * fixed_unit);
#else
  return static_cast<Like<float, Word>>(static_cast<Like<int, Word>>((word >> (16 * which)) & 0xffffU) - 32768) *
         fixed_unit;
#endif
}

// A number that is still packed, for the operations below. They unpack it on the way, by a GPU's 16-bit dot product.
template <class Word> struct Fixed {
  using Int = Like<int, Word>;
  Word word;
  int which;
  int sign = 1;

  friend QUIVER_INLINE Fixed operator-(Fixed a) { return {a.word, a.which, -a.sign}; }
  // The stored bits times a weight that fits a byte, plus c.
  template <bool is_signed> [[nodiscard]] QUIVER_INLINE Int weighted(int weight, Int c) const {
#ifdef __CUDA_ARCH__
    int result;
    if constexpr (is_signed)
      asm("dp2a.lo.u32.s32 %0, %1, %2, %3;" : "=r"(result) : "r"(word), "r"((weight & 0xff) << (8 * which)), "r"(c));
    else
      asm("dp2a.lo.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(word), "r"(weight << (8 * which)), "r"(c));
    return result;
#else
    return static_cast<Int>((word >> (16 * which)) & 0xffffU) * weight + c;
#endif
  }
};

// s b + a, for s = 1 or -1. The sum is taken in the mantissa of 3 * 2^22.
template <class Word> QUIVER_INLINE Like<float, Word> mad(int s, Fixed<Word> b, Fixed<Word> a) {
  const auto sum = a.template weighted<true>(
      a.sign, b.template weighted<true>(s * b.sign, 0x4b400000 - 32768 * (a.sign + s * b.sign)));
#ifdef __CUDA_ARCH__
  return fmaf(__int_as_float(sum), fixed_unit, -0x3p22F * fixed_unit);
#else
  return static_cast<Like<float, Word>>(sum - 0x4b400000) * fixed_unit;
#endif
}

// The bits fill the top of the mantissa of 2^16, so that removing the offset costs under a hundredth of a unit.
template <class T> QUIVER_INLINE T operator*(T factor, Fixed<Like<std::uint32_t, T>> a) {
  const T scale = factor * fixed_unit;
  return static_cast<float>(a.sign) *
         mad(std::bit_cast<T>(a.template weighted<false>(128, 0x47800000)), scale, -0x3p15F * scale);
}

// Packs two numbers, each multiplied by `scale` into [-fixed_one, fixed_one].
template <class T> QUIVER_INLINE Like<std::uint32_t, T> to_fixed(T first, T second, T scale) {
  const T offset = 0x1p23F + 0x1p15F;
  const auto low = std::bit_cast<Like<std::uint32_t, T>>(mad(first, scale, offset));
  const auto high = std::bit_cast<Like<std::uint32_t, T>>(mad(second, scale, offset));
#ifdef __CUDA_ARCH__
  return __byte_perm(low, high, 0x5410);
#else
  return (low & 0xffffU) | (high << 16);
#endif
}

// Raises *largest to |value|. NaN counts as larger than everything.
QUIVER_INLINE void atomic_raise(double* largest, double value) {
  const auto bits = std::bit_cast<unsigned long long>(value) & ~(1ULL << 63);
#ifdef __CUDA_ARCH__
  auto* place = reinterpret_cast<unsigned long long*>(largest);
  if (bits > __ldcg(place)) atomicMax(place, bits);
#else
  const std::atomic_ref<double> place(*largest);
  double seen = place.load();
  while (bits > std::bit_cast<unsigned long long>(seen) &&
         !place.compare_exchange_weak(seen, std::bit_cast<double>(bits))) {
  }
#endif
}

} // namespace quiver
