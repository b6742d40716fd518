// A link as 18, 13, 12, 9 or 8 real numbers, each in [-1, 1] unless there are 18.
//
//   18  any matrix
//   12  SU(3): rows 0 and 1. Row 2 is the conjugate of their cross product
//    8  SU(3): rows 0 and 1 in the form below
//   13  U(3): the 12 numbers, and the phase of the determinant over pi, which multiplies row 2
//    9  U(3): the 8 numbers, and that phase
//
// The 8-number form has no singular point. Row 0 is a point on the sphere S^5. With its sign chosen so that
// Re a_0 >= 0, its stereographic image from the far pole lies in the unit ball: 5 numbers. The Householder matrix
// Q = 1 - w^dagger w / conj(w_0), w = a + (1, 0, 0), is unitary with row 0 equal to -a, and |w_0| >= 1. Row 1 is
// alpha Q_1 + beta Q_2, and (alpha, beta) is a point on S^3: 3 more numbers in the same way. The two signs replace the
// last bits of numbers 0 and 1.
#pragma once

#include "core/colour.hpp"
#include "core/format.hpp"
#include "fields/tiles.hpp"

namespace quiver {

enum class Recon { r8 = 8, r9 = 9, r12 = 12, r13 = 13, r18 = 18 };

constexpr int reals_in(Recon recon) { return static_cast<int>(recon); }
constexpr bool has_phase(Recon recon) { return recon == Recon::r9 || recon == Recon::r13; }

template <Format format, Recon recon, class Index = int> class LinkCodec {
public:
  using T = Like<Real<format>, Index>;
  static constexpr int count = reals_in(recon);
  static constexpr int bytes = count * bytes_per_real(format);

  static QUIVER_INLINE ColourMatrix<T> decode(const Words<bytes, Index>& words) {
    T p[count];
    QUIVER_UNROLL
    for (int i = 0; i < count; i++) p[i] = words.template number<format>(i);
    ColourMatrix<T> u;
    if constexpr (count >= 12) {
      QUIVER_UNROLL
      for (int i = 0; i < count / 6 * 6; i++) u[i / 6].real(i % 6) = p[i];
    } else {
      const Vector<T, 3> a = onto_sphere<3>(p);
      const T sign = sign_in(words, 1);
      const Vector<T, 2> c = sign * onto_sphere<2>(p + 5);
      const Complex<T> w0{1 + a[0].re, a[0].im};
      // -(alpha conj(a_1) + beta conj(a_2)) / conj(w_0)
      const Complex<T> g = -reciprocal(abs2(w0)) * (mad(c[1], conj(a[2]), c[0] * conj(a[1])) * w0);
      u[0] = sign_in(words, 0) * a;
      u[1] = {{g * w0, mad(g, a[1], c[0]), mad(g, a[2], c[1])}};
    }
    if constexpr (count < 18) u[2] = third_row(u[0], u[1]);
    if constexpr (has_phase(recon)) {
      Complex<T> phase;
      sin_cos_pi(phase.im, phase.re, p[count - 1]);
      QUIVER_UNROLL
      for (int j = 0; j < 3; j++) u[2][j] = phase * u[2][j];
    }
    return u;
  }

  static QUIVER_INLINE Words<bytes> encode(const ColourMatrix<double>& u) {
    double p[count + 1] = {};
    bool negative[2] = {};
    if constexpr (count >= 12) {
      QUIVER_UNROLL
      for (int i = 0; i < count / 6 * 6; i++) p[i] = u[i / 6].real(i % 6);
    } else {
      negative[0] = u[0][0].re < 0;
      const Vector<double, 3> a = (negative[0] ? -1.0 : 1.0) * u[0];
      const Complex<double> w0{1 + a[0].re, a[0].im};
      const Complex<double> g = (1 / abs2(w0)) * (u[1][0] * conj(w0));
      const Vector<double, 2> c{{u[1][1] - g * a[1], u[1][2] - g * a[2]}};
      negative[1] = c[0].re < 0;
      into_ball(p, a);
      into_ball(p + 5, (negative[1] ? -1.0 : 1.0) * c);
    }
    if constexpr (has_phase(recon)) {
      const Complex<double> det = determinant(u);
      p[count - 1] = std::atan2(det.im, det.re) / std::numbers::pi;
    }
    Words<bytes> words;
    QUIVER_UNROLL
    for (int i = 0; i < count; i++) {
      if constexpr (format != Format::i16)
        words.set(i, static_cast<T>(p[i]));
      else if (i % 2 == 0)
        words.word[i / 2] = to_fixed(static_cast<float>(p[i]), static_cast<float>(p[i + 1]), fixed_one);
    }
    if constexpr (count < 12) {
      QUIVER_UNROLL
      for (int i = 0; i < 2; i++) put_sign(words, i, p[i], negative[i]);
    }
    return words;
  }

private:
  static constexpr int bits = 8 * bytes_per_real(format);

  static QUIVER_INLINE T sign_in(const Words<bytes, Index>& words, int i) {
    return at_each(words.word[i * bits / 32], [i](std::uint32_t word) {
      return (word & (1U << (i * bits % 32))) != 0 ? Real<format>{-1} : Real<format>{1};
    });
  }

  static QUIVER_INLINE void put_sign(Words<bytes>& words, int i, double exact, bool negative) {
    std::uint32_t& word = words.word[i * bits / 32];
    const std::uint32_t bit = 1U << (i * bits % 32);
    if (((word & bit) != 0) == negative) return;
    if constexpr (format == Format::i16)
      word = words.fixed(i) < exact ? word + bit : word - bit; // the nearer neighbour
    else
      word ^= bit;
  }

  template <int n> static QUIVER_INLINE void into_ball(double* p, const Vector<double, n>& v) {
    QUIVER_UNROLL
    for (int i = 1; i < 2 * n; i++) p[i - 1] = v.real(i) / (1 + v.real(0));
  }

  template <int n> static QUIVER_INLINE Vector<T, n> onto_sphere(const T* p) {
    T half_denominator = 1;
    QUIVER_UNROLL
    for (int i = 0; i < 2 * n - 1; i++) half_denominator = mad(p[i], p[i], half_denominator);
    const T scale = 2 * reciprocal(half_denominator);
    Vector<T, n> v;
    v.real(0) = scale - 1;
    QUIVER_UNROLL
    for (int i = 1; i < 2 * n; i++) v.real(i) = scale * p[i - 1];
    return v;
  }
};

} // namespace quiver
