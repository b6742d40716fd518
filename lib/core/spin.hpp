// Spinors hold 4 spins times 3 colours, colour fastest, in a basis where gamma_t is diagonal, so that a hop in time
// reads half a spinor. With DeGrand-Rossi spinors (p, q) of two spins each, ours are (p + q, p - q) / sqrt(2):
//
//   gamma_k = [0 -a_k; a_k 0]  with  a_x = i sigma_1, a_y = -i sigma_2, a_z = i sigma_3
//   gamma_t = [1 0; 0 -1]
//   gamma_5 = [0 1; 1 0]
//
// For s = +1 or -1, (1 - s gamma_k) (u, l) = (h, -s a_k h) with h = u + s a_k l.
#pragma once

#include "core/complex.hpp"

namespace quiver {

template <class T> using Spinor = Vector<T, 12>;
template <class T> using HalfSpinor = Vector<T, 6>;

// Element i of a_k v, where v is the half spinor that starts at element `first`.
QUIVER_INLINE auto spin_block(int k, const auto& v, int first, int i) {
  const auto& same = v[first + i];
  const auto& other = v[first + (i + 3) % 6];
  if (k == 0) return times_i(other);
  if (k == 1) return i < 3 ? -other : other;
  return i < 3 ? times_i(same) : -times_i(same);
}

// The half spinor h that determines (1 - s gamma_k) psi.
template <class T> QUIVER_INLINE HalfSpinor<T> project_in_space(const Spinor<T>& psi, int k, T s) {
  HalfSpinor<T> h;
  QUIVER_UNROLL
  for (int i = 0; i < 6; i++) h[i] = mad(s, spin_block(k, psi, 6, i), psi[i]);
  return h;
}

template <class T> QUIVER_INLINE HalfSpinor<T> project_in_space(const FixedVector<T, 12>& psi, int k, int s) {
  HalfSpinor<T> h;
  QUIVER_UNROLL
  for (int i = 0; i < 6; i++) {
    const auto lower = spin_block(k, psi, 6, i);
    h[i] = {mad(s, lower.re, psi[i].re), mad(s, lower.im, psi[i].im)};
  }
  return h;
}

// Adds c times the spinor (1 - s gamma_mu) psi. In space h comes from project_in_space; in time it is the half of psi
// that survives: the lower for s = 1 and the upper for s = -1.
template <class T> QUIVER_INLINE void add_expanded(Spinor<T>& sum, T c, const HalfSpinor<T>& h, int mu, T s) {
  QUIVER_UNROLL
  for (int i = 0; i < 6; i++) {
    sum[i] = mad(mu == 3 ? c * (1 - s) : c, h[i], sum[i]);
    sum[i + 6] = mu == 3 ? mad(c * (1 + s), h[i], sum[i + 6]) : mad(-s * c, spin_block(mu, h, 0, i), sum[i + 6]);
  }
}

} // namespace quiver
