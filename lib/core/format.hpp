// The formats in which fields store their numbers.
#pragma once

#include <type_traits>

namespace quiver {

// In order of precision. The value is the bytes in one real number. Half precision is 16-bit fixed point with a scale.
enum class Format { i16 = 2, f32 = 4, f64 = 8 };

// The type in which a format's numbers are worked on.
template <Format format> using Real = std::conditional_t<format == Format::f64, double, float>;

constexpr int bytes_per_real(Format format) { return static_cast<int>(format); }

constexpr const char* name_of(Format format) {
  return format == Format::f64 ? "double" : format == Format::f32 ? "single" : "half";
}

// The spacing of the format's numbers, relative to the largest one in a site.
constexpr double epsilon(Format format) {
  return format == Format::f64 ? 0x1p-52 : format == Format::f32 ? 0x1p-23 : 0x1p-15;
}

constexpr Format more_precise(Format format) { return format == Format::i16 ? Format::f32 : Format::f64; }

template <auto v> inline constexpr std::integral_constant<decltype(v), v> constant{};

// Calls work(constant<v>) for the v in the list that equals `value`; the last one stands for any other.
template <auto first, auto... rest, class Work> decltype(auto) with_constant(decltype(first) value, Work&& work) {
  if constexpr (sizeof...(rest) > 0)
    if (value != first) return with_constant<rest...>(value, work);
  return work(constant<first>);
}

template <class Work> decltype(auto) with_format(Format format, Work&& work) {
  return with_constant<Format::i16, Format::f32, Format::f64>(format, work);
}

} // namespace quiver
