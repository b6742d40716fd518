#include "multigrid/orthonormalise.hpp"

#include "runtime/context.hpp"
#include "target/compile.hpp"

namespace quiver::mg {
namespace {

using Wide = Complex<double>;

struct alignas(16) Pair {
  Number number[2];
};

// With W the vectors of a piece, gram = W^dagger W, and W mix is orthonormal. Both are upper triangles, row by row,
// and rows are padded to whole tiles. The rest of `mix` is zero.
struct OrthoArgs {
  int count;
  int length;
  int halves;
  Table<const Number*, 128> vectors; // [half][vector]
  Wide* gram;
  Wide* mix;
  std::array<MatrixView, 2> columns;

  [[nodiscard]] QUIVER_INLINE std::size_t at(int piece, int i, int j) const {
    return (static_cast<std::size_t>(piece) * count + i) * round_up(count, tile) + j;
  }
};

// An item is a square of entries, which share their reads. A ragged one repeats the last vector.
struct Gram {
  using Args = OrthoArgs;
  static constexpr int side = 4;
  static constexpr bool strides = false;

  // Those of the upper triangle.
  static constexpr int squares(int count) {
    const int n = round_up(count, side) / side;
    return n * (n + 1) / 2;
  }

  static QUIVER_INLINE void run(const Args& a, int item, int /*row*/) {
    const int piece = item / squares(a.count);
    int top = side * (item % squares(a.count));
    int left = 0;
    while (top > left) left += side, top -= left;
    Wide sum[side][side] = {};
    for (int h = 0; h < a.halves; h++) {
      const auto pairs = [&](int k) {
        return reinterpret_cast<const Pair*>(a.vectors[h * a.count + (k < a.count ? k : a.count - 1)] +
                                             piece * a.length);
      };
      const Pair* x[side];
      const Pair* y[side];
      QUIVER_UNROLL
      for (int i = 0; i < side; i++) x[i] = pairs(top + i), y[i] = pairs(left + i);
      for (int n = 0; n < a.length / 2; n++) add_products(sum, x, y, n);
    }
    QUIVER_UNROLL
    for (int k = 0; k < side * side; k++)
      if (const int i = top + k / side, j = left + k % side; i <= j && j < a.count)
        a.gram[a.at(piece, i, j)] = sum[k / side][k % side];
  }

  static QUIVER_INLINE void add_products(Wide (&sum)[side][side], const Pair* (&x)[side], const Pair* (&y)[side],
                                         int n) {
    Pair u[side];
    Pair v[side];
    QUIVER_UNROLL
    for (int i = 0; i < side; i++) u[i] = x[i][n], v[i] = y[i][n];
    QUIVER_UNROLL
    for (int m = 0; m < 2; m++) {
      QUIVER_UNROLL
      for (int k = 0; k < side * side; k++) {
        Wide& entry = sum[k / side][k % side];
        entry = mad(conj(u[k / side].number[m].as<double>()), v[k % side].number[m].as<double>(), entry);
      }
    }
  }
};

// An item is a piece.
struct Mix {
  using Args = OrthoArgs;
  static QUIVER_INLINE void run(const Args& a, int piece, int /*row*/) {
    constexpr double dependent = 1e-12; // of the squared norm: what is left is rounding
    for (int j = 0; j < a.count; j++) {
      const double whole = a.gram[a.at(piece, j, j)].re;
      double left = whole;
      for (int k = 0; k <= j; k++) a.mix[a.at(piece, k, j)] = {k == j ? 1.0 : 0.0, 0};
      for (int i = 0; i < j; i++) {
        Wide overlap{};
        for (int k = 0; k <= i; k++) overlap = mad(conj(a.mix[a.at(piece, k, i)]), a.gram[a.at(piece, k, j)], overlap);
        for (int k = 0; k <= i; k++)
          a.mix[a.at(piece, k, j)] = mad(-overlap, a.mix[a.at(piece, k, i)], a.mix[a.at(piece, k, j)]);
        left -= abs2(overlap);
      }
      const double scale = left > dependent * whole ? 1 / std::sqrt(left) : 0;
      for (int k = 0; k <= j; k++) a.mix[a.at(piece, k, j)] = scale * a.mix[a.at(piece, k, j)];
    }
  }
};

// An item is a pair of numbers of a piece, and a row is a tile of columns of a half.
struct Combine {
  using Args = OrthoArgs;
  static constexpr bool strides = false;

  static QUIVER_INLINE void run(const Args& a, int item, int row) {
    struct alignas(16) Weights {
      Wide of[tile];
    };
    const int piece = 2 * item / a.length;
    const int half = row / a.columns[0].column_tiles;
    const int first = tile * (row % a.columns[0].column_tiles);
    Wide sum[2][tile] = {};
    for (int k = 0; k < first + tile && k < a.count; k++) {
      const Pair pair = reinterpret_cast<const Pair*>(a.vectors[half * a.count + k])[item];
      const Weights weights = *reinterpret_cast<const Weights*>(a.mix + a.at(piece, k, first));
      QUIVER_UNROLL
      for (int n = 0; n < 2 * tile; n++) {
        Wide& entry = sum[n / tile][n % tile];
        entry = mad(pair.number[n / tile].as<double>(), weights.of[n % tile], entry);
      }
    }
    const MatrixView columns = half == 0 ? a.columns[0] : a.columns[1];
    QUIVER_UNROLL
    for (int m = 0; m < 2; m++) columns.set_row_of_tile(piece, 0, 2 * item % a.length + m, first, sum[m]);
  }
};

} // namespace

void orthonormalise(Context& context, const std::vector<BlockMatrices>& columns, const std::vector<Pieces>& halves) {
  const MatrixView& shape = columns.front().view();
  const int count = static_cast<int>(halves.front().size());
  const std::size_t entries = static_cast<std::size_t>(shape.blocks) * count * round_up(count, tile);
  const Buffer gram = context.device.allocate(sizeof(Wide) * entries);
  const Buffer mix = context.device.allocate(sizeof(Wide) * entries);
  context.device.zero(mix.data(), mix.size());
  OrthoArgs args{count,           tile * shape.row_tiles, static_cast<int>(halves.size()), {},
                 gram.as<Wide>(), mix.as<Wide>(),         {shape, columns.back().view()}};
  std::vector<const Number*> vectors;
  for (const Pieces& half : halves)
    for (const Buffer& vector : half) vectors.push_back(vector.as<Number>());
  const Buffer long_table = args.vectors.fill(context.device, vectors);

  const double numbers = static_cast<double>(shape.blocks) * args.length * static_cast<double>(vectors.size());
  const auto run = [&](const char* name, Range range, double share, const Kernel<OrthoArgs>& kernel) {
    launch(context,
           {.key = {std::to_string(shape.blocks), name,
                    "length=" + std::to_string(args.length) + ",n=" + std::to_string(count)},
            .range = range,
            .work = {Activity::blas, share * 4 * numbers * count, share * sizeof(Number) * numbers},
            .rare = true,
            .rows_share_data = true},
           kernel, args);
  };
  run("block_gram", {shape.blocks * Gram::squares(count)}, 1, compile<Gram>());
  run("block_mix", {shape.blocks}, 0, compile<Mix>());
  run("block_combine", {shape.blocks * args.length / 2, args.halves * shape.column_tiles}, 1, compile<Combine>());
}

} // namespace quiver::mg
