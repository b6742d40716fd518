// The record of a spinor field: n complex numbers. In half precision they are fractions of their largest magnitude,
// which follows them as a float.
#pragma once

#include "core/format.hpp"
#include "fields/tiles.hpp"

namespace quiver {

constexpr int cell_bytes(Format format, int complexes) {
  return 2 * complexes * bytes_per_real(format) + (format == Format::i16 ? 4 : 0);
}

template <Format format, int n, class Index = int> class Cell {
public:
  using T = Like<Real<format>, Index>;
  using Sum = Like<double, Index>;
  static constexpr bool fixed = format == Format::i16;
  static constexpr int bytes = cell_bytes(format, n);

  // m numbers from number `first` on, which starts a 16-byte piece.
  template <int m = n>
  static QUIVER_SHARED Scaled<T, Vector<T, m>> read_scaled(const Source& source, Index site, ReadMode path,
                                                           int first = 0) {
    constexpr int size = bytes_per_real(format);
    const auto words = Storage::template read<(m == n ? bytes : 2 * m * size)>(source, site, path, 2 * first * size);
    Scaled<T, Vector<T, m>> result;
    QUIVER_UNROLL
    for (int i = 0; i < 2 * m; i++) result.value.real(i) = words.template number<format>(i);
    if constexpr (!fixed)
      result.factor = 1;
    else if constexpr (m == n)
      result.factor = words.template get<T>(n);
    else
      result.factor = read_scale(source, site, path);
    return result;
  }

  template <int m = n>
  static QUIVER_INLINE Vector<T, m> read(const Source& source, Index site, ReadMode path, int first = 0) {
    const auto scaled = read_scaled<m>(source, site, path, first);
    return fixed ? scaled.factor * scaled.value : scaled.value;
  }

  // As read_scaled, but half-precision numbers stay packed.
  static QUIVER_INLINE auto read_packed(const Source& source, Index site, ReadMode path) {
    if constexpr (fixed)
      return read_words(source, site, path);
    else
      return read_scaled(source, site, path);
  }

  // The upper or lower two spins of a spinor, without reading the others.
  static QUIVER_SHARED Scaled<T, Vector<T, 6>> read_half(const Source& source, Index site, ReadMode path, bool lower) {
    static_assert(n == 12);
    if constexpr (fixed) {
      const auto outer = Storage::template read<16>(source, site, path, lower ? 32 : 0);
      const auto middle = Storage::template read<16>(source, site, path, 16);
      Words<24, Index> words;
      QUIVER_UNROLL
      for (int i = 0; i < 6; i++) {
        const auto of_upper = i < 4 ? outer.word[i % 4] : middle.word[i % 4];
        const auto of_lower = i < 2 ? middle.word[(i + 2) % 4] : outer.word[(i + 2) % 4];
        words.word[i] = lower ? of_lower : of_upper;
      }
      Scaled<T, Vector<T, 6>> result;
      QUIVER_UNROLL
      for (int i = 0; i < 12; i++) result.value.real(i) = words.fixed(i);
      result.factor = read_scale(source, site, path);
      return result;
    } else {
      return read_scaled<6>(source, site, path, lower ? 6 : 0);
    }
  }

  static QUIVER_INLINE void prefetch(const std::byte* field, int site) { Storage::prefetch(field, site); }

  // Half precision writes whole cells only.
  template <int m> static QUIVER_SHARED void write(std::byte* field, Index site, const Vector<T, m>& v, int first = 0) {
    static_assert(!fixed || m == n);
    Words<cell_bytes(format, m), Index> words;
    if constexpr (fixed) {
      constexpr float smallest_scale = 1e-33F; // below this the reciprocal would overflow
      T largest = 0;
      QUIVER_UNROLL
      for (int i = 0; i < 2 * n; i++) largest = max_magnitude(largest, v.real(i));
      const T scale = at_each(largest, [](float x) { return x > smallest_scale ? fixed_one * reciprocal(x) : 0; });
      QUIVER_UNROLL
      for (int i = 0; i < n; i++) words.word[i] = to_fixed(v[i].re, v[i].im, scale);
      words.set(n, largest);
    } else {
      QUIVER_UNROLL
      for (int i = 0; i < 2 * m; i++) words.set(i, v.real(i));
    }
    Storage::write(field, site, words, 2 * first * sizeof(Real<format>));
  }

  // A cell's share of a sum. Converting each number to double would cost a half-precision hop a tenth of its time, so
  // there they are added in single precision, unless that runs out of range.
  static QUIVER_SHARED Sum norm2(const Vector<T, n>& v) {
    if constexpr (fixed) {
      Complex<T> sum{};
      QUIVER_UNROLL
      for (int i = 0; i < n; i++) sum = {mad(v[i].re, v[i].re, sum.re), mad(v[i].im, v[i].im, sum.im)};
      if (is_in_range(sum.re + sum.im)) return Sum{sum.re + sum.im};
    }
    Sum sum = 0;
    add_norm2(sum, v);
    return sum;
  }

  // Adds the sum of conj(x) y.
  static QUIVER_SHARED void add_dot(Sum& re, Sum& im, const Vector<T, n>& x, const Vector<T, n>& y) {
    if constexpr (fixed) {
      Complex<T> sum{};
      QUIVER_UNROLL
      for (int i = 0; i < n; i++) sum = mad(conj(x[i]), y[i], sum);
      if (is_in_range(magnitude(sum.re) + magnitude(sum.im))) {
        re += Sum{sum.re}, im += Sum{sum.im};
        return;
      }
    }
    quiver::add_dot(re, im, x, y);
  }

private:
  using Storage = Tiles<bytes, Index>;

  static QUIVER_SHARED Scaled<T, FixedVector<T, n>> read_words(const Source& source, Index site, ReadMode path) {
    const auto words = Storage::read(source, site, path);
    Scaled<T, FixedVector<T, n>> result;
    QUIVER_UNROLL
    for (int i = 0; i < n; i++) result.value.word[i] = words.word[i];
    result.factor = words.template get<T>(n);
    return result;
  }

  static QUIVER_INLINE bool is_in_range(T sum) {
    return at_all(sum, [](float x) { return x > 1e-30F && x < 1e30F; });
  }
  static QUIVER_INLINE T magnitude(T sum) {
    return at_each(sum, [](float x) { return std::fabs(x); });
  }

  static QUIVER_INLINE T read_scale(const Source& source, Index site, ReadMode path) {
    static_assert(n % 4 == 0, "the scale must be a piece of its own");
    return Storage::template read<4>(source, site, path, 4 * n).template get<T>(0);
  }
};

// For kernels that run too seldom to be worth a version for each format.
template <int n> QUIVER_INLINE Vector<double, n> read_any(Format format, const std::byte* field, int site) {
  const Source source{field};
  if (format == Format::f64) return Cell<Format::f64, n>::read(source, site, ReadPath::direct);
  if (format == Format::f32) return Cell<Format::f32, n>::read(source, site, ReadPath::direct).template as<double>();
  const auto scaled = Cell<Format::i16, n>::read_scaled(source, site, ReadPath::direct);
  return double{scaled.factor} * scaled.value.template as<double>();
}

template <int n> QUIVER_INLINE void write_any(Format format, std::byte* field, int site, const Vector<double, n>& v) {
  if (format == Format::f64)
    Cell<Format::f64, n>::write(field, site, v);
  else if (format == Format::f32)
    Cell<Format::f32, n>::write(field, site, v.template as<float>());
  else
    Cell<Format::i16, n>::write(field, site, v.template as<float>());
}

} // namespace quiver
