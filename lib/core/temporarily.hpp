#pragma once

#include <type_traits>
#include <utility>

namespace quiver {

// Gives a variable a value for the length of a scope.
template <class T> class Temporarily {
public:
  Temporarily(T& variable, std::type_identity_t<T> value)
      : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;
  ~Temporarily() { variable_ = std::move(before_); }

private:
  T& variable_;
  T before_;
};

} // namespace quiver
