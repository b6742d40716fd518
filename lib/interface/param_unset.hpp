// The sentinels that mark a member of a parameter struct as unset.
#pragma once

#include <cfloat>
#include <climits>
#include <type_traits>

namespace quiver {

// Converts to the sentinel of any number or enum: `param.tol = unset`.
struct Unset {
  template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  constexpr operator T() const {
    if constexpr (std::is_floating_point_v<T>)
      return DBL_MIN;
    else
      return static_cast<T>(INT_MIN);
  }
};
inline constexpr Unset unset;

template <class T> constexpr bool is_set(T value) {
  if constexpr (std::is_enum_v<T>)
    return static_cast<int>(value) != INT_MIN;
  else
    return value != static_cast<T>(unset);
}

template <class T> constexpr T value_or(T value, T fallback) { return is_set(value) ? value : fallback; }

} // namespace quiver
