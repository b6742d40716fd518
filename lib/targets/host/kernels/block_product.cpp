// The block product with the rows of a tile side by side in vector registers. It gives the bits of the plain one.
#include "multigrid/block_product.hpp"

#include "target/compile.hpp"

namespace quiver::mg {
namespace {

// An item is one tile of a block's output.
template <bool adjoint> struct ProductInLanes {
  using Args = ProductArgs;
  using Numbers = Complex<Lanes<float>>;

  // Rows `first` onward of each column of a tile, or of its transpose.
  static QUIVER_INLINE void load_columns(WordLanes (&columns)[tile], const std::uint32_t* words, int first) {
    if constexpr (adjoint) {
      QUIVER_UNROLL
      for (int j = 0; j < tile; j++) std::memcpy(&columns[j].part[0], words + tile * j + first, sizeof(WordLanes));
    } else {
      const Offsets rows = offset_at_each(Lanes<int>::from([first](int i) { return first + i; }),
                                          [](int row) { return sizeof(std::uint32_t) * tile * row; });
      const Source source{reinterpret_cast<const std::byte*>(words)};
      load<16>(columns, source, rows, ReadPath::direct);
      load<16>(columns + tile / 2, source, rows + 16, ReadPath::direct);
    }
  }

  static QUIVER_INLINE void run(const Args& args, int item, int k) {
    const int block = item / args.out_tiles();
    const int out = item % args.out_tiles();
    for (int first = 0; first < tile; first += lanes) {
      Numbers sum{0, 0};
      for (int leg = 0; leg < args.matrices.legs; leg++) {
        const int from = args.neighbour(block, leg);
        if (from == no_neighbour) continue;
        const Number* x = args.input(k, leg, from);
        for (int in = 0; in < args.in_tiles(); in++, x += tile) {
          WordLanes columns[tile];
          load_columns(columns, args.matrices.tile_at(block, leg, adjoint ? in : out, adjoint ? out : in), first);
          QUIVER_UNROLL
          for (int j = 0; j < tile; j++) {
            const Numbers entries = MatrixView::decode(columns[j]);
            sum = mad(adjoint ? conj(entries) : entries, Numbers{x[j].re, x[j].im}, sum);
          }
        }
      }
      for (int i = 0; i < lanes; i++) args.finish(args.rows[k], block, tile * out + first + i, {sum.re[i], sum.im[i]});
    }
  }
};

} // namespace

void launch_fast_product(Context& context, const Launch& what, const ProductArgs& args) {
  launch(context, what, args.adjoint ? compile<ProductInLanes<true>>() : compile<ProductInLanes<false>>(), args);
}

} // namespace quiver::mg
