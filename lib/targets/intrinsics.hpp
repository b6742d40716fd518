// The few operations that a GPU does in its own way. Each has a portable twin, which the host target uses.
#pragma once

#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#ifdef __CUDACC__
#define QUIVER_INLINE __host__ __device__ __forceinline__
#else
#define QUIVER_INLINE __attribute__((always_inline)) inline
#endif

#ifdef __CUDA_ARCH__
#define QUIVER_UNROLL _Pragma("unroll")
#define QUIVER_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define QUIVER_UNROLL
#define QUIVER_NO_UNROLL
#else
// Unrolled, a site's numbers stay in registers and the compiler packs them into vector instructions.
#define QUIVER_UNROLL _Pragma("GCC unroll 72")
#define QUIVER_NO_UNROLL
#endif

namespace quiver {

// a * b + c. The compiler never fuses on its own, so every variant of a kernel rounds in the same places.
template <class T> QUIVER_INLINE T mad(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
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

// The larger of the two, or NaN if either is.
QUIVER_INLINE float max_or_nan(float a, float b) {
#ifdef __CUDA_ARCH__
  float result;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
#else
  return a > b || std::isnan(a) ? a : b;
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
  sine = std::sin(std::numbers::pi_v<T> * x);
  cosine = std::cos(std::numbers::pi_v<T> * x);
#endif
}

// 16-bit fixed point: x in [-1, 1] is stored as 32768 + round(32766 x). A GPU converts integers slowly, so the bits
// are moved into a float's mantissa instead. With this unit, one multiply-add then removes the offset exactly.
inline constexpr float fixed_one = 32766.0F;
inline constexpr float fixed_unit = 0x1p-15F + 0x1p-29F;

QUIVER_INLINE float from_fixed(std::uint32_t word, int which) {
#ifdef __CUDA_ARCH__
  const float biased = __uint_as_float(__byte_perm(word, 0x4b000000U, which == 0 ? 0x7610 : 0x7632));
  return fmaf(biased, fixed_unit, -(0x1p23F + 0x1p15F) * fixed_unit);
#else
  return static_cast<float>(static_cast<int>((word >> (16 * which)) & 0xffffU) - 32768) * fixed_unit;
#endif
}

// A number that is still packed, for the operations below. They unpack it on the way, by a GPU's 16-bit dot product.
struct Fixed {
  std::uint32_t word;
  int which;
  int sign = 1;

  friend QUIVER_INLINE Fixed operator-(Fixed a) { return {a.word, a.which, -a.sign}; }
  // The stored bits times a weight that fits a byte, plus c.
  template <bool is_signed> [[nodiscard]] QUIVER_INLINE int weighted(int weight, int c) const {
#ifdef __CUDA_ARCH__
    int result;
    if constexpr (is_signed)
      asm("dp2a.lo.u32.s32 %0, %1, %2, %3;" : "=r"(result) : "r"(word), "r"((weight & 0xff) << (8 * which)), "r"(c));
    else
      asm("dp2a.lo.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(word), "r"(weight << (8 * which)), "r"(c));
    return result;
#else
    return static_cast<int>((word >> (16 * which)) & 0xffffU) * weight + c;
#endif
  }
};

// s b + a, for s = 1 or -1. The sum is taken in the mantissa of 3 * 2^22.
QUIVER_INLINE float mad(int s, Fixed b, Fixed a) {
  const int sum = a.weighted<true>(a.sign, b.weighted<true>(s * b.sign, 0x4b400000 - 32768 * (a.sign + s * b.sign)));
#ifdef __CUDA_ARCH__
  return fmaf(__int_as_float(sum), fixed_unit, -0x3p22F * fixed_unit);
#else
  return static_cast<float>(sum - 0x4b400000) * fixed_unit;
#endif
}

// The bits fill the top of the mantissa of 2^16, so that removing the offset costs under a hundredth of a unit.
QUIVER_INLINE float operator*(float factor, Fixed a) {
  const float scale = factor * fixed_unit;
  return static_cast<float>(a.sign) *
         mad(std::bit_cast<float>(a.weighted<false>(128, 0x47800000)), scale, -0x3p15F * scale);
}

// Packs two numbers, each multiplied by `scale` into [-fixed_one, fixed_one].
QUIVER_INLINE std::uint32_t to_fixed(float first, float second, float scale) {
  constexpr float offset = 0x1p23F + 0x1p15F;
  const auto low = std::bit_cast<std::uint32_t>(mad(first, scale, offset));
  const auto high = std::bit_cast<std::uint32_t>(mad(second, scale, offset));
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
