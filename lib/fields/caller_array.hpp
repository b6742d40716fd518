#pragma once

#include "core/complex.hpp"
#include "core/format.hpp"

#include <cstddef>

namespace quiver {

// From the caller's array, or to it.
enum class Way { in, out };

// A piece of a caller's array of floats or doubles, in device memory. Only its own type's alignment is assumed.
struct CallerArray {
  std::byte* data;
  Format format;

  [[nodiscard]] QUIVER_INLINE double real(std::size_t i) const {
    return format == Format::f64 ? reinterpret_cast<const double*>(data)[i] : reinterpret_cast<const float*>(data)[i];
  }

  QUIVER_INLINE void set_real(std::size_t i, double value) const {
    if (format == Format::f64)
      reinterpret_cast<double*>(data)[i] = value;
    else
      reinterpret_cast<float*>(data)[i] = static_cast<float>(value);
  }

  [[nodiscard]] QUIVER_INLINE Complex<double> get(std::size_t i) const { return {real(2 * i), real(2 * i + 1)}; }

  // For arrays that keep each imaginary part `apart` places after its real part.
  [[nodiscard]] QUIVER_INLINE Complex<double> get(std::size_t i, std::size_t apart) const {
    return {real(i), real(i + apart)};
  }
  QUIVER_INLINE void set(std::size_t i, std::size_t apart, Complex<double> value) const {
    set_real(i, value.re);
    set_real(i + apart, value.im);
  }
  QUIVER_INLINE void set(std::size_t i, Complex<double> value) const {
    set_real(2 * i, value.re);
    set_real(2 * i + 1, value.im);
  }
};

} // namespace quiver
