// Every field is a batch of right-hand sides, so every scalar of a solver has one value for each.
#pragma once

#include <algorithm>
#include <complex>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

namespace quiver {

// Arithmetic works value by value. A single value stands for itself in every right-hand side.
template <class T> class PerSource {
public:
  PerSource() = default;
  template <class U>
  requires std::is_convertible_v<U, T> PerSource(U same_for_all) : values_(1, same_for_all) {}
  PerSource(int count, T value) : values_(count, value) {}
  template <class U>
  requires std::is_convertible_v<U, T> PerSource(const PerSource<U>& other) : values_(other.begin(), other.end()) {}

  [[nodiscard]] int size() const { return static_cast<int>(values_.size()); }
  T& operator[](int k) { return values_[k]; }
  const T& operator[](int k) const { return values_[values_.size() == 1 ? 0 : k]; }
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

  template <class F> [[nodiscard]] auto map(F f) const {
    PerSource<decltype(f(T{}))> result(size(), {});
    for (int k = 0; k < size(); k++) result[k] = f(values_[k]);
    return result;
  }

  friend PerSource operator-(const PerSource& a) { return a.map(std::negate<T>{}); }
  friend PerSource operator+(const PerSource& a, const PerSource& b) { return zip(a, b, std::plus<T>{}); }
  friend PerSource operator-(const PerSource& a, const PerSource& b) { return zip(a, b, std::minus<T>{}); }
  friend PerSource operator*(const PerSource& a, const PerSource& b) { return zip(a, b, std::multiplies<T>{}); }
  friend PerSource operator/(const PerSource& a, const PerSource& b) { return zip(a, b, std::divides<T>{}); }

private:
  template <class F> static PerSource zip(const PerSource& a, const PerSource& b, F f) {
    PerSource result(std::max(a.size(), b.size()), T{});
    for (int k = 0; k < result.size(); k++) result[k] = f(a[k], b[k]);
    return result;
  }

  std::vector<T> values_;
};

using Scalars = PerSource<double>;
using Complexes = PerSource<std::complex<double>>;

// Some of a batch's right-hand sides, in rising order.
class Mask {
public:
  Mask() = default;
  static Mask first(int count) {
    Mask mask;
    mask.members_.resize(count);
    std::iota(mask.members_.begin(), mask.members_.end(), 0);
    return mask;
  }

  void add(int k) { members_.insert(std::upper_bound(members_.begin(), members_.end(), k), k); }
  [[nodiscard]] bool has(int k) const { return std::binary_search(members_.begin(), members_.end(), k); }
  [[nodiscard]] int size() const { return static_cast<int>(members_.size()); }
  explicit operator bool() const { return !members_.empty(); }
  int operator[](int i) const { return members_[i]; }
  [[nodiscard]] auto begin() const { return members_.begin(); }
  [[nodiscard]] auto end() const { return members_.end(); }

  template <class Test> [[nodiscard]] Mask where(Test holds) const {
    Mask mask;
    std::copy_if(begin(), end(), std::back_inserter(mask.members_), holds);
    return mask;
  }
  [[nodiscard]] Mask without(const Mask& other) const {
    return where([&](int k) { return !other.has(k); });
  }

private:
  std::vector<int> members_;
};

// The right-hand sides that a call works on; all of them if there is no mask. The others are left untouched, and
// their sums are returned as zero.
using Live = std::optional<Mask>;

inline Mask members(const Live& live, int count) { return live ? *live : Mask::first(count); }

} // namespace quiver
