#include "multigrid/block_product.hpp"

#include "runtime/context.hpp"
#include "target/compile.hpp"

namespace quiver::mg {
namespace {

// An item is one tile of a block's output.
template <bool adjoint> struct PlainProduct {
  using Args = ProductArgs;

  static QUIVER_INLINE void run(const Args& args, int item, int k) {
    const int block = item / args.out_tiles();
    const int out = item % args.out_tiles();
    Number sum[tile] = {};
    for (int leg = 0; leg < args.matrices.legs; leg++) {
      const int from = args.neighbour(block, leg);
      if (from == no_neighbour) continue;
      const Number* x = args.input(k, leg, from);
      for (int in = 0; in < args.in_tiles(); in++, x += tile) {
        const std::uint32_t* words = args.matrices.tile_at(block, leg, adjoint ? in : out, adjoint ? out : in);
        for (int j = 0; j < tile; j++)
          for (int i = 0; i < tile; i++)
            sum[i] =
                mad(adjoint ? conj(MatrixView::decode(words[tile * j + i])) : MatrixView::decode(words[tile * i + j]),
                    x[j], sum[i]);
      }
    }
    for (int i = 0; i < tile; i++) args.finish(args.rows[k], block, tile * out + i, sum[i]);
  }
};

} // namespace

BlockMatrices::BlockMatrices(Device& device, int blocks, int legs, int rows, int columns)
    : view_{nullptr, blocks, legs, rows / tile, columns / tile}, buffer_(device.allocate(view_.bytes())) {
  view_.words = buffer_.as<std::uint32_t>();
  device.zero(buffer_.data(), buffer_.size());
}

void launch_plain_product(Context& context, const Launch& what, const ProductArgs& args) {
  launch(context, what, args.adjoint ? compile<PlainProduct<true>>() : compile<PlainProduct<false>>(), args);
}

void multiply(Context& context, const Product& product, const std::vector<ProductRow>& rows, ProductLauncher launcher) {
  ProductArgs args{product, static_cast<int>(rows.size()), {}};
  const Buffer long_table = args.rows.fill(context.device, rows);
  const MatrixView& m = product.matrices;
  const auto matrix_bytes = static_cast<double>(m.bytes());
  const std::size_t tile_bytes = sizeof(Number) * tile * m.blocks;
  Launch what{.key = {std::to_string(m.blocks), "block_product",
                      "legs=" + std::to_string(m.legs) + ",tiles=" + std::to_string(args.out_tiles()) + "x" +
                          std::to_string(args.in_tiles()) + rows_key(args.count)},
              .range = {m.blocks * args.out_tiles(), args.count},
              .work = {Activity::dirac, 2 * matrix_bytes * args.count,
                       matrix_bytes + static_cast<double>(tile_bytes * (m.row_tiles + m.column_tiles) * args.count)},
              .rare = true,
              .rows_share_data = true};
  for (const ProductRow& row : rows)
    if (row.x == row.out)
      what.overwritten.emplace_back(reinterpret_cast<std::byte*>(row.out), tile_bytes * args.out_tiles());
  launcher(context, what, args);
}

} // namespace quiver::mg
