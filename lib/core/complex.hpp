// Complex numbers for kernels, with every multiply-add spelled out.
#pragma once

#include "targets/intrinsics.hpp"

#include <type_traits>

namespace quiver {

template <class T> struct Complex {
  T re;
  T im;

  template <class U> QUIVER_INLINE Complex<U> as() const { return {static_cast<U>(re), static_cast<U>(im)}; }

  friend QUIVER_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend QUIVER_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend QUIVER_INLINE Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend QUIVER_INLINE Complex operator*(T a, Complex b) { return {a * b.re, a * b.im}; }
  friend QUIVER_INLINE Complex operator*(Complex a, Complex b) {
    return {mad(a.re, b.re, -a.im * b.im), mad(a.re, b.im, a.im * b.re)};
  }
};

template <class T> QUIVER_INLINE Complex<T> conj(Complex<T> a) { return {a.re, -a.im}; }
template <class T> QUIVER_INLINE Complex<T> times_i(Complex<T> a) { return {-a.im, a.re}; }
template <class T> QUIVER_INLINE T abs2(Complex<T> a) { return mad(a.re, a.re, a.im * a.im); }

// a b + c
template <class T> QUIVER_INLINE Complex<T> mad(T a, Complex<T> b, Complex<T> c) {
  return {mad(a, b.re, c.re), mad(a, b.im, c.im)};
}
template <class T> QUIVER_INLINE Complex<T> mad(Complex<T> a, Complex<T> b, Complex<T> c) {
  return {mad(a.re, b.re, mad(-a.im, b.im, c.re)), mad(a.re, b.im, mad(a.im, b.re, c.im))};
}

// n complex numbers: a colour vector, a spinor, or a piece of one.
template <class T, int n> struct Vector {
  Complex<T> element[n];

  QUIVER_INLINE Complex<T>& operator[](int i) { return element[i]; }
  QUIVER_INLINE const Complex<T>& operator[](int i) const { return element[i]; }
  // The same numbers as 2n reals.
  QUIVER_INLINE T& real(int i) { return i % 2 == 0 ? element[i / 2].re : element[i / 2].im; }
  [[nodiscard]] QUIVER_INLINE T real(int i) const { return i % 2 == 0 ? element[i / 2].re : element[i / 2].im; }

  template <class U> QUIVER_INLINE Vector<U, n> as() const {
    Vector<U, n> result;
    QUIVER_UNROLL
    for (int i = 0; i < n; i++) result[i] = element[i].template as<U>();
    return result;
  }

  // For a real or complex a.
  template <class A>
  requires std::is_same_v<A, T> || std::is_same_v<A, Complex<T>>
  friend QUIVER_INLINE Vector operator*(A a, const Vector& x) {
    Vector result;
    QUIVER_UNROLL
    for (int i = 0; i < n; i++) result[i] = a * x[i];
    return result;
  }
};

// a x + y, for a real or complex a.
template <class A, class T, int n> QUIVER_INLINE Vector<T, n> mad(A a, const Vector<T, n>& x, const Vector<T, n>& y) {
  Vector<T, n> result;
  QUIVER_UNROLL
  for (int i = 0; i < n; i++) result[i] = mad(a, x[i], y[i]);
  return result;
}

template <class T, int n> QUIVER_INLINE auto of_site(const Vector<T, n>& x, int which) {
  Vector<decltype(of_site(x[0].re, 0)), n> result;
  QUIVER_UNROLL
  for (int i = 0; i < n; i++) result[i] = {of_site(x[i].re, which), of_site(x[i].im, which)};
  return result;
}

// n complex numbers in 16-bit fixed point.
template <class T, int n> struct FixedVector {
  using Word = Like<std::uint32_t, T>;
  Word word[n];

  QUIVER_INLINE Complex<Fixed<Word>> operator[](int i) const { return {{word[i], 0}, {word[i], 1}}; }

  friend QUIVER_INLINE Vector<T, n> operator*(T a, const FixedVector& x) {
    Vector<T, n> result;
    QUIVER_UNROLL
    for (int i = 0; i < n; i++) result[i] = {a * x[i].re, a * x[i].im};
    return result;
  }
};

// Sums are kept in double precision, whatever T is.
template <class T, int n>
QUIVER_INLINE void add_re_dot(Like<double, T>& sum, const Vector<T, n>& x, const Vector<T, n>& y) {
  using Sum = Like<double, T>;
  QUIVER_UNROLL
  for (int i = 0; i < 2 * n; i++) sum = mad(Sum{x.real(i)}, Sum{y.real(i)}, sum);
}

template <class T, int n> QUIVER_INLINE void add_norm2(Like<double, T>& sum, const Vector<T, n>& x) {
  add_re_dot(sum, x, x);
}

// Adds the sum of conj(x) y.
template <class T, int n>
QUIVER_INLINE void add_dot(Like<double, T>& re, Like<double, T>& im, const Vector<T, n>& x, const Vector<T, n>& y) {
  using Sum = Like<double, T>;
  add_re_dot(re, x, y);
  QUIVER_UNROLL
  for (int i = 0; i < n; i++) im = mad(Sum{x[i].re}, Sum{y[i].im}, mad(-Sum{x[i].im}, Sum{y[i].re}, im));
}

// Numbers that still have to be multiplied by a factor, which the reader can often fold into one of its own.
template <class T, class Value> struct Scaled {
  Value value;
  T factor;
};

} // namespace quiver
