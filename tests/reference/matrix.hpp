// Small complex matrices, stored row by row.
#pragma once

#include <array>
#include <complex>

namespace quiver::reference {

using Complex = std::complex<double>;

// The product without std::complex's slow recovery of infinities.
inline Complex times(const Complex& a, const Complex& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <int n> struct Square {
  std::array<Complex, n * n> entries{};

  Complex& operator()(int row, int column) { return entries[n * row + column]; }
  const Complex& operator()(int row, int column) const { return entries[n * row + column]; }

  static Square identity() {
    Square one;
    for (int i = 0; i < n; i++) one(i, i) = 1;
    return one;
  }

  friend Square operator+(Square a, const Square& b) {
    for (int k = 0; k < n * n; k++) a.entries[k] += b.entries[k];
    return a;
  }

  friend Square operator-(const Square& a, const Square& b) { return a + -1.0 * b; }

  friend Square operator*(const Complex& factor, Square a) {
    for (Complex& entry : a.entries) entry = times(factor, entry);
    return a;
  }

  friend Square operator*(const Square& a, const Square& b) {
    Square product;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) product(i, j) += times(a(i, k), b(k, j));
    return product;
  }

  friend Square adjoint(const Square& a) {
    Square result;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) result(i, j) = std::conj(a(j, i));
    return result;
  }

  friend Complex trace(const Square& a) {
    Complex sum = 0;
    for (int i = 0; i < n; i++) sum += a(i, i);
    return sum;
  }

  // The matrix times the n numbers at `vector`.
  friend std::array<Complex, n> operator*(const Square& a, const Complex* vector) {
    std::array<Complex, n> product{};
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++) product[i] += times(a(i, k), vector[k]);
    return product;
  }
};

using ColourMatrix = Square<3>;
using SpinMatrix = Square<4>;

} // namespace quiver::reference
