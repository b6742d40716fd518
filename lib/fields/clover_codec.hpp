// The clover term of a site, or its inverse: two Hermitian 6x6 blocks, which act on the chiralities u + l and u - l of
// a spinor (u, l). They are the blocks of the DeGrand-Rossi basis. Each is stored as the C API packs it: 6 real
// diagonal entries, then the lower triangle column by column.
//
// In half precision the mean of the diagonal is taken out first, since it is most of the matrix. The rest are
// fractions of their largest magnitude; that and the mean follow as floats.
#pragma once

#include "core/format.hpp"
#include "core/spin.hpp"
#include "fields/tiles.hpp"

namespace quiver {

template <class T> struct CloverBlock {
  T number[36];

  static constexpr int place(int row, int column) {
    return 6 + 2 * (15 - (6 - column) * (5 - column) / 2 + row - column - 1);
  }

  [[nodiscard]] QUIVER_INLINE Complex<T> get(int row, int column) const {
    if (row == column) return {number[row], 0};
    if (row > column) return {number[place(row, column)], number[place(row, column) + 1]};
    return {number[place(column, row)], -number[place(column, row) + 1]};
  }

  // For row >= column.
  QUIVER_INLINE void set(int row, int column, Complex<T> value) {
    if (row == column)
      number[row] = value.re;
    else
      number[place(row, column)] = value.re, number[place(row, column) + 1] = value.im;
  }

  QUIVER_INLINE HalfSpinor<T> operator*(const HalfSpinor<T>& v) const {
    HalfSpinor<T> product;
    QUIVER_UNROLL
    for (int row = 0; row < 6; row++) {
      product[row] = number[row] * v[row];
      QUIVER_UNROLL
      for (int column = 0; column < 6; column++)
        if (column != row) product[row] = mad(get(row, column), v[column], product[row]);
    }
    return product;
  }
};

// multiply(b, v) for the part v of each chirality b. The result is twice as large as that suggests.
template <class T> QUIVER_INLINE Spinor<T> by_chirality(const Spinor<T>& psi, const auto& multiply) {
  HalfSpinor<T> chiral[2];
  QUIVER_UNROLL
  for (int i = 0; i < 6; i++) chiral[0][i] = psi[i] + psi[i + 6], chiral[1][i] = psi[i] - psi[i + 6];
  QUIVER_UNROLL
  for (int b = 0; b < 2; b++) chiral[b] = multiply(b, chiral[b]);
  Spinor<T> result;
  QUIVER_UNROLL
  for (int i = 0; i < 6; i++) result[i] = chiral[0][i] + chiral[1][i], result[i + 6] = chiral[0][i] - chiral[1][i];
  return result;
}

// A half-precision term, ready for use.
template <class T> struct UnpackedClover {
  CloverBlock<T> halved[2];

  QUIVER_INLINE Spinor<T> operator*(const Spinor<T>& psi) const {
    return by_chirality(psi, [&](int b, const HalfSpinor<T>& v) { return halved[b] * v; });
  }
};

constexpr int clover_bytes(Format format) { return 72 * bytes_per_real(format) + (format == Format::i16 ? 8 : 0); }

template <Format format, class Index = int> class CloverCodec {
public:
  using T = Like<Real<format>, Index>;
  static constexpr bool fixed = format == Format::i16;

  // Without the scale and the mean, in half precision.
  static QUIVER_INLINE CloverBlock<T> read_block(const Source& source, Index site, int b, ReadMode path) {
    CloverBlock<T> block;
    // A half-precision block is four and a half pieces.
    const auto words = Storage::template read<(fixed ? 80 : 36 * sizeof(Real<format>))>(
        source, site, path, b * (fixed ? 64 : 36 * sizeof(Real<format>)));
    QUIVER_UNROLL
    for (int i = 0; i < 36; i++) block.number[i] = words.template number<format>(fixed ? i + 4 * b : i);
    return block;
  }

  // The matrix is scale * block + mean.
  struct ScaleAndMean {
    T scale, mean;
  };
  static QUIVER_INLINE ScaleAndMean read_scale_and_mean(const Source& source, Index site, ReadMode path) {
    if constexpr (fixed) {
      const auto tail = Storage::template read<8>(source, site, path, 144);
      return {tail.template get<T>(0), tail.template get<T>(1)};
    } else {
      return {1, 0};
    }
  }

  // matrix + shift, in half precision
  static QUIVER_INLINE UnpackedClover<T> unpack(const Source& source, Index site, ReadMode path, T shift) {
    const auto [scale, mean] = read_scale_and_mean(source, site, path);
    const auto words = Storage::template read<144>(source, site, path);
    UnpackedClover<T> term;
    QUIVER_UNROLL
    for (int i = 0; i < 72; i++) {
      const T entry = (scale / 2) * Fixed<Like<std::uint32_t, Index>>{words.word[i / 2], i % 2};
      term.halved[i / 36].number[i % 36] = i % 36 < 6 ? entry + (shift + mean) / 2 : entry;
    }
    return term;
  }

  // (matrix + shift) psi
  static QUIVER_SHARED Spinor<T> apply(const Source& source, Index site, ReadMode path, const Spinor<T>& psi, T shift) {
    if constexpr (fixed)
      return unpack(source, site, path, shift) * psi;
    else
      return by_chirality(psi, [&](int b, const HalfSpinor<T>& v) {
        return mad(shift / 2, v, T{0.5} * (read_block(source, site, b, path) * v));
      });
  }

  static QUIVER_INLINE void write(std::byte* field, int site, const CloverBlock<double> (&blocks)[2]) {
    Words<clover_bytes(format)> words;
    if constexpr (fixed) {
      double sum = 0;
      QUIVER_UNROLL
      for (int i = 0; i < 12; i++) sum += blocks[i / 6].number[i % 6];
      const auto mean = static_cast<float>(sum / 12);
      const auto rest = [&](int i) {
        return static_cast<float>(blocks[i / 36].number[i % 36] - (i % 36 < 6 ? mean : 0.0F));
      };
      float largest = 1e-30F;
      QUIVER_UNROLL
      for (int i = 0; i < 72; i++) largest = max_magnitude(largest, rest(i));
      QUIVER_UNROLL
      for (int i = 0; i < 36; i++) words.word[i] = to_fixed(rest(2 * i), rest(2 * i + 1), fixed_one / largest);
      words.set(36, largest);
      words.set(37, mean);
    } else {
      QUIVER_UNROLL
      for (int i = 0; i < 72; i++) words.set(i, static_cast<T>(blocks[i / 36].number[i % 36]));
    }
    Storage::write(field, site, words);
  }

private:
  using Storage = Tiles<clover_bytes(format), Index>;
};

} // namespace quiver
