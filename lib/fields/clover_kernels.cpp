#include "fields/clover_kernels.hpp"

#include "fields/clover_codec.hpp"
#include "fields/paths.hpp"
#include "target/compile.hpp"

namespace quiver {
namespace {

using Block = CloverBlock<double>;
using Exact = CloverCodec<Format::f64>;

QUIVER_INLINE int place(const Geometry& g, int site, int parity) { return parity * padded(g.half_volume) + site; }
QUIVER_INLINE int place(const Geometry& g, int record) {
  return place(g, record % g.half_volume, record / g.half_volume);
}
QUIVER_INLINE Block read_block(const std::byte* field, int site, int b) {
  return Exact::read_block({field}, site, b, ReadPath::direct);
}

// In the DeGrand-Rossi basis, with the upper sign in block 0,
//   gamma_y gamma_z = -i sigma_1,  gamma_z gamma_x = i sigma_2,  gamma_x gamma_y = -i sigma_3,
//   gamma_x gamma_t = +-i sigma_1, gamma_y gamma_t = -+i sigma_2, gamma_z gamma_t = +-i sigma_3.
struct FromLinks {
  using Args = CloverKernelArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int parity) {
    const Coords x = a.geometry.site(item, static_cast<Parity>(parity)).x;
    Link strengths[6]; // first, or they would compete with the blocks for registers
    QUIVER_NO_UNROLL
    for (int plane = 0; plane < 6; plane++)
      strengths[plane] =
          field_strength(a.links, x, plane >= 3 ? plane - 3 : (plane + 1) % 3, plane >= 3 ? 3 : (plane + 2) % 3);
    Block blocks[2] = {};
    QUIVER_UNROLL
    for (int i = 0; i < 12; i++) blocks[i / 6].number[i % 6] = 1;
    QUIVER_UNROLL
    for (int plane = 0; plane < 6; plane++) {
      const int k = plane % 3;
      const bool electric = plane >= 3;
      const Link& f = strengths[plane];
      QUIVER_UNROLL
      for (int b = 0; b < 2; b++) {
        // The block gains weight * i * sigma_k * f.
        const double weight = (electric ? a.temporal : a.spatial) * (k == 1 ? -1 : 1) * (electric && b == 0 ? -1 : 1);
        const auto add = [&](int row, int column, Complex<double> value) {
          blocks[b].set(row, column, blocks[b].get(row, column) + value);
        };
        QUIVER_UNROLL
        for (int i = 0; i < 9; i++) {
          const int row = i / 3;
          const int column = i % 3;
          const Complex<double> entry = weight * times_i(f[row][column]);
          if (k < 2)
            add(row + 3, column, k == 0 ? entry : times_i(entry));
          else if (row >= column)
            add(row, column, entry), add(row + 3, column + 3, -entry);
        }
      }
    }
    Exact::write(a.out, place(a.geometry, item, parity), blocks);
  }
};

// Goodnight's sweeps, which keep a Hermitian block in registers. Returns NaN, and spoils the block, unless it is
// positive.
QUIVER_INLINE double invert_positive(Block& block) {
  double det = 1;
  QUIVER_UNROLL
  for (int k = 0; k < 6; k++) {
    const double pivot = block.number[k];
    det = pivot > 0 ? det * pivot : 0;
    const double inverse = 1 / pivot;
    Complex<double> column[6];
    QUIVER_UNROLL
    for (int i = 0; i < 6; i++) column[i] = block.get(i, k);
    QUIVER_UNROLL
    for (int n = 0; n < 36; n++) {
      const int i = n / 6;
      const int j = n % 6;
      if (j > i) continue;
      if (i == k)
        block.set(i, j, j == k ? Complex<double>{-inverse, 0} : inverse * conj(column[j]));
      else
        block.set(i, j, j == k ? inverse * column[i] : mad(-inverse * column[i], conj(column[j]), block.get(i, j)));
    }
  }
  QUIVER_UNROLL
  for (double& number : block.number) number = -number;
  return det > 1e-290 && det < 1e290 ? std::log(det) : NAN;
}

// Gauss-Jordan elimination in place, with row pivoting: on rough links a block need not be positive.
QUIVER_INLINE double invert_and_log_det(Block& block) {
  Complex<double> m[6][6];
  int pivot_row[6];
  for (int i = 0; i < 36; i++) m[i / 6][i % 6] = block.get(i / 6, i % 6);
  const auto exchange = [](Complex<double>& a, Complex<double>& b) {
    const Complex<double> kept = a;
    a = b;
    b = kept;
  };
  double log_det = 0;
  QUIVER_NO_UNROLL
  for (int k = 0; k < 6; k++) {
    int best = k;
    for (int row = k + 1; row < 6; row++)
      if (abs2(m[row][k]) > abs2(m[best][k])) best = row;
    pivot_row[k] = best;
    for (int j = 0; j < 6; j++) exchange(m[k][j], m[best][j]);
    log_det += std::log(abs2(m[k][k])) / 2;
    const Complex<double> inverse = (1 / abs2(m[k][k])) * conj(m[k][k]);
    m[k][k] = {1, 0};
    for (int j = 0; j < 6; j++) m[k][j] = inverse * m[k][j];
    for (int row = 0; row < 6; row++) {
      if (row == k) continue;
      const Complex<double> multiple = -m[row][k];
      m[row][k] = {};
      for (int j = 0; j < 6; j++) m[row][j] = mad(multiple, m[k][j], m[row][j]);
    }
  }
  QUIVER_NO_UNROLL
  for (int k = 5; k >= 0; k--)
    for (auto& row : m) exchange(row[k], row[pivot_row[k]]);
  for (int row = 0; row < 6; row++)
    for (int column = 0; column <= row; column++) block.set(row, column, 0.5 * (m[row][column] + conj(m[column][row])));
  return log_det;
}

struct Invert {
  using Args = CloverKernelArgs;
  static constexpr int sums = 2;
  static QUIVER_INLINE void run(double (&sum)[sums], const Args& a, int item, int parity) {
    const int site = place(a.geometry, item, parity);
    Block blocks[2];
    double log_det = 0;
    QUIVER_UNROLL
    for (int b = 0; b < 2; b++) {
      blocks[b] = read_block(a.in, site, b);
      double of_block = invert_positive(blocks[b]);
      if (std::isnan(of_block)) {
        Block any = read_block(a.in, site, b);
        of_block = invert_and_log_det(any);
        blocks[b] = any;
      }
      log_det += of_block;
    }
    Exact::write(a.out, site, blocks);
    if (std::isfinite(log_det))
      sum[0] += log_det;
    else
      sum[1] += 1;
  }
};

template <Format format> struct Round {
  using Args = CloverKernelArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int parity) {
    const int site = place(a.geometry, item, parity);
    const Block blocks[2] = {read_block(a.in, site, 0), read_block(a.in, site, 1)};
    CloverCodec<format>::write(a.out, site, blocks);
  }
};

// Where the caller keeps number i of block b. Planes go by part, entry and block, and their entries row by row.
struct CallersNumber {
  CallerArray array;
  std::size_t index;

  QUIVER_INLINE CallersNumber(const CloverKernelArgs& a, int item, int b, int i)
      : array(a.piece), index(std::size_t{72} * item + 36 * b + i) {
    if (a.diagonal == nullptr) return;
    int entry = i;
    if (i < 6) {
      array.data = a.diagonal;
    } else {
      int column = 0;
      int row = i / 2 - 2;
      while (row > 5) row -= 4 - column++;
      entry = 15 * (i % 2) + row * (row - 1) / 2 + column;
    }
    index = std::size_t{2} * a.geometry.half_volume * (2 * entry + b) + item;
  }

  [[nodiscard]] QUIVER_INLINE double get() const { return array.real(index); }
  QUIVER_INLINE void set(double value) const { array.set_real(index, value); }
};

struct ImportClover {
  using Args = CloverKernelArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int /*row*/) {
    Block blocks[2];
    QUIVER_UNROLL
    for (int i = 0; i < 72; i++) blocks[i / 36].number[i % 36] = CallersNumber(a, item, i / 36, i % 36).get();
    Exact::write(a.out, place(a.geometry, a.first + item), blocks);
  }
};

struct ExportClover {
  using Args = CloverKernelArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int /*row*/) {
    for (int b = 0; b < 2; b++) {
      const Block block = read_block(a.in, place(a.geometry, a.first + item), b);
      QUIVER_UNROLL
      for (int i = 0; i < 36; i++) CallersNumber(a, item, b, i).set(block.number[i]);
    }
  }
};

} // namespace

Kernel<CloverKernelArgs> clover_from_links_kernel() { return compile<FromLinks>(); }
Kernel<CloverKernelArgs> clover_inverse_kernel() { return compile<Invert>(); }
Kernel<CloverKernelArgs> clover_rounding_kernel(Format to) {
  return to == Format::f32 ? compile<Round<Format::f32>>() : compile<Round<Format::i16>>();
}
Kernel<CloverKernelArgs> clover_import_kernel() { return compile<ImportClover>(); }
Kernel<CloverKernelArgs> clover_export_kernel() { return compile<ExportClover>(); }

} // namespace quiver
