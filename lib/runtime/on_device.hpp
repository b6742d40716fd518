#pragma once

#include "core/complex.hpp"

#include <cstddef>

namespace quiver {

// Coefficients in device memory, where a step (targets/step.hpp) leaves them: up to three in a row for each right-hand
// side.
struct OnDevice {
  const std::byte* first = nullptr;
  std::size_t stride = 0;
  int sharers = 1; // consecutive right-hand sides that have the same ones

  explicit operator bool() const { return first != nullptr; }
  [[nodiscard]] const Complex<double>* of(int k) const {
    return first != nullptr ? reinterpret_cast<const Complex<double>*>(first + k / sharers * stride) : nullptr;
  }
};

} // namespace quiver
