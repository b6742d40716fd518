// Site algebra that goes by chirality. In our basis gamma_5 swaps the halves of a spinor (u, l), so u + l has chirality
// +1 and u - l has -1.
#pragma once

#include "fields/clover_codec.hpp"

namespace quiver {

// (u + l, u - l). Applied twice it doubles the spinor.
template <class T> QUIVER_INLINE Spinor<T> mix_halves(const Spinor<T>& psi) {
  Spinor<T> mixed;
  QUIVER_UNROLL
  for (int i = 0; i < 6; i++) mixed[i] = psi[i] + psi[i + 6], mixed[i + 6] = psi[i] - psi[i + 6];
  return mixed;
}

// sum + i twist gamma_5 psi
template <class T> QUIVER_INLINE Spinor<T> add_twist(Spinor<T> sum, T twist, const Spinor<T>& psi) {
  QUIVER_UNROLL
  for (int i = 0; i < 12; i++) sum[i] = mad(twist, times_i(psi[(i + 6) % 12]), sum[i]);
  return sum;
}

// (C + shift + i twist gamma_5) psi, where C is 0 without data.
template <Format format, class T, class Index>
QUIVER_INLINE Spinor<T> times_clover(const Source& clover, Index site, ReadMode path, const Spinor<T>& psi, T shift,
                                     T twist) {
  const Spinor<T> product =
      clover.data != nullptr ? CloverCodec<format, Index>::apply(clover, site, path, psi, shift) : shift * psi;
  return of_site(twist, 0) != 0 ? add_twist(product, twist, psi) : product;
}

// Solves (scale block + shift) x = v by Gaussian elimination, in about 460 multiply-adds. Each row is finished before
// the next is begun and v is carried along, so only the upper factor is kept. There is no need to pivot if the shift
// has an imaginary part, which no pivot's can fall below, or if the matrix is positive.
template <class T>
QUIVER_INLINE HalfSpinor<T> solve_shifted(const CloverBlock<T>& block, T scale, Complex<T> shift, HalfSpinor<T> v) {
  HalfSpinor<T> upper[6];
  QUIVER_UNROLL
  for (int i = 0; i < 6; i++) {
    HalfSpinor<T>& row = upper[i];
    QUIVER_UNROLL
    for (int j = 0; j < 6; j++)
      row[j] = j == i ? Complex<T>{mad(scale, block.number[i], shift.re), shift.im} : scale * block.get(i, j);
    QUIVER_UNROLL
    for (int k = 0; k < 6; k++) {
      if (k >= i) continue;
      QUIVER_UNROLL
      for (int j = 0; j < 6; j++)
        if (j > k) row[j] = mad(-row[k], upper[k][j], row[j]);
      v[i] = mad(-row[k], v[k], v[i]);
    }
    const Complex<T> inverse = reciprocal(abs2(row[i])) * conj(row[i]);
    QUIVER_UNROLL
    for (int j = 0; j < 6; j++)
      if (j > i) row[j] = inverse * row[j];
    v[i] = inverse * v[i];
  }
  QUIVER_UNROLL
  for (int j = 5; j > 0; j--) {
    QUIVER_UNROLL
    for (int i = 0; i < 6; i++)
      if (i < j) v[i] = mad(-upper[i][j], v[j], v[i]);
  }
  return v;
}

// (C + shift + i twist gamma_5)^-1 psi, from the clover term C itself.
template <Format format, class T, class Index>
QUIVER_SHARED Spinor<T> solve_clover(const Source& clover, Index site, ReadMode path, const Spinor<T>& psi,
                                     Complex<T> shift, T twist) {
  const auto [scale, mean] = CloverCodec<format, Index>::read_scale_and_mean(clover, site, path);
  Spinor<T> chiral = mix_halves(T{0.5} * psi);
  QUIVER_UNROLL
  for (int b = 0; b < 2; b++) {
    HalfSpinor<T> v;
    QUIVER_UNROLL
    for (int i = 0; i < 6; i++) v[i] = chiral[6 * b + i];
    v = solve_shifted(CloverCodec<format, Index>::read_block(clover, site, b, path), scale,
                      {shift.re + mean, b == 0 ? shift.im + twist : shift.im - twist}, v);
    QUIVER_UNROLL
    for (int i = 0; i < 6; i++) chiral[6 * b + i] = v[i];
  }
  return mix_halves(chiral);
}

} // namespace quiver
