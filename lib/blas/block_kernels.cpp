#include "blas/block_kernels.hpp"

#include "blas/element_kernel.hpp"

namespace quiver::blas {
namespace {

template <Format x_format, Format y_format, int cell, class Index = int> struct DotBlock {
  template <class Sites> using For = DotBlock<x_format, y_format, cell, Sites>;
  using Args = DotBlockArgs;
  using Sum = Like<double, Index>;
  template <Format format, int n> using Piece = Vector<Like<Real<format>, Index>, n>;
  static constexpr int sums = 2 * tile * tile;
  static constexpr int longest_run = 16;
  static constexpr int resident_warps = x_format == Format::f64 ? 12 : 0;
  static_assert(resident_warps % tile == 0, "the tiles of an 8 x 8 block run side by side");
  static constexpr int piece = cell == 3 ? 3 : x_format == Format::f64 ? 2 : 4;

  template <Format format>
  static QUIVER_INLINE Piece<format, piece> read(const std::byte* field, Index item, int first) {
    if (field == nullptr) return {};
    return Cell<format, cell, Index>::template read<piece>({field}, item, ReadPath::readonly, first);
  }

  static QUIVER_INLINE void run(Sum (&sum)[sums], const Args& a, Index item, int row) {
    if (!a.padding.holds_site(item)) return;
    const DotTile t = a.tiles[row];
    QUIVER_NO_UNROLL
    for (int first = 0; first < cell; first += piece) {
      Piece<x_format, piece> x[tile];
      Piece<y_format, piece> y[tile];
      QUIVER_UNROLL
      for (int i = 0; i < tile; i++)
        x[i] = read<x_format>(t.x[i], item, first), y[i] = read<y_format>(t.y[i], item, first);
      QUIVER_UNROLL
      for (int n = 0; n < piece; n++) {
        QUIVER_UNROLL
        for (int k = 0; k < tile * tile; k++) {
          const Complex<Sum> total = mad(conj(x[k / tile][n].template as<Sum>()), y[k % tile][n].template as<Sum>(),
                                         Complex<Sum>{sum[2 * k], sum[2 * k + 1]});
          sum[2 * k] = total.re, sum[2 * k + 1] = total.im;
        }
      }
    }
  }
};

template <Format x_format, Format y_format, int cell, class Index = int> struct UpdateBlock {
  template <class Sites> using For = UpdateBlock<x_format, y_format, cell, Sites>;
  using Args = UpdateBlockArgs;
  using T = Like<Real<y_format>, Index>;
  using Out = Cell<y_format, cell, Index>;
  static constexpr int piece = cell == 3 || y_format == Format::i16 ? cell : 4;

  static QUIVER_INLINE Complex<T> coefficient(const Args& a, int i) {
    if constexpr (y_format == Format::f64)
      return a.double_coefficients[i].template as<T>();
    else
      return a.single_coefficients[i].template as<T>();
  }

  static QUIVER_INLINE void run(const Args& a, Index item, int row) {
    if (!a.padding.holds_site(item)) return;
    const UpdateTile t = a.tiles[row];
    QUIVER_NO_UNROLL
    for (int first = 0; first < cell; first += piece) {
      Vector<T, piece> w[tile] = {};
      QUIVER_UNROLL
      for (int j = 0; j < tile; j++)
        if (t.y[j] != nullptr) w[j] = Out::template read<piece>({t.y[j]}, item, ReadPath::direct, first);
      for (int i = 0; i < a.x_count; i++) {
        const auto x =
            Cell<x_format, cell, Index>::template read<piece>({a.x[t.first_x + i]}, item, ReadPath::readonly, first)
                .template as<T>();
        QUIVER_UNROLL
        for (int j = 0; j < tile; j++) w[j] = mad(coefficient(a, t.first_coefficient + tile * i + j), x, w[j]);
      }
      QUIVER_UNROLL
      for (int j = 0; j < tile; j++)
        if (t.w[j] != nullptr) Out::write(t.w[j], item, w[j], first);
    }
  }
};

} // namespace

Kernel<DotBlockArgs> dot_block_kernel(Format x, Format y, int cell) {
  return with_formats<true>(
      x, y, cell, []<class C, class P, class N>(C, P, N) { return compile<DotBlock<C::value, P::value, N::value>>(); });
}

Kernel<UpdateBlockArgs> update_block_kernel(Format x, Format y, int cell) {
  return with_formats<true>(x, y, cell, []<class C, class P, class N>(C, P, N) {
    return compile<UpdateBlock<C::value, P::value, N::value>>();
  });
}

} // namespace quiver::blas
