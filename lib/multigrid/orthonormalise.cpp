#include "multigrid/orthonormalise.hpp"

#include "runtime/context.hpp"
#include "target/compile.hpp"

namespace quiver::mg {
namespace {

using Wide = Complex<double>;

struct alignas(16) Pair {
  Number number[2];
};

// With W the vectors of a piece, gram = W^dagger W, and W mix is orthonormal. Both are upper triangles, row by row.
struct OrthoArgs {
  int count;
  int length;
  int halves;
  Table<const Number*, 128> vectors; // [half][vector]
  Wide* gram;
  Wide* mix;
  std::array<MatrixView, 2> columns;

  [[nodiscard]] QUIVER_INLINE std::size_t at(int piece, int i, int j) const {
    return (static_cast<std::size_t>(piece) * count + i) * count + j;
  }
};

// An item is an entry.
struct Gram {
  using Args = OrthoArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int /*row*/) {
    const int j = item % a.count;
    const int i = item / a.count % a.count;
    if (j < i) return;
    const int start = item / (a.count * a.count) * a.length;
    Wide sum{};
    for (int h = 0; h < a.halves; h++) {
      const auto* x = reinterpret_cast<const Pair*>(a.vectors[h * a.count + i] + start);
      const auto* y = reinterpret_cast<const Pair*>(a.vectors[h * a.count + j] + start);
      for (int n = 0; n < a.length / 2; n++) {
        const Pair u = x[n];
        const Pair v = y[n];
        for (int m = 0; m < 2; m++) sum = mad(conj(u.number[m].as<double>()), v.number[m].as<double>(), sum);
      }
    }
    a.gram[item] = sum;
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

// An item is a number of a piece, and a row is a vector of a half.
struct Combine {
  using Args = OrthoArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int row) {
    const int piece = item / a.length;
    const int j = row % a.count;
    Wide sum{};
    for (int k = 0; k <= j; k++) sum = mad(a.vectors[row - j + k][item].as<double>(), a.mix[a.at(piece, k, j)], sum);
    (row < a.count ? a.columns[0] : a.columns[1]).set(piece, 0, item % a.length, j, sum.as<float>());
  }
};

} // namespace

void orthonormalise(Context& context, const std::vector<BlockMatrices>& columns, const std::vector<Pieces>& halves) {
  const MatrixView& shape = columns.front().view();
  const int count = static_cast<int>(halves.front().size());
  const int entries = shape.blocks * count * count;
  const Buffer gram = context.device.allocate(sizeof(Wide) * entries);
  const Buffer mix = context.device.allocate(sizeof(Wide) * entries);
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
  run("block_gram", {entries}, 1, compile<Gram>());
  run("block_mix", {shape.blocks}, 0, compile<Mix>());
  run("block_combine", {shape.blocks * args.length, args.halves * count}, 1, compile<Combine>());
}

} // namespace quiver::mg
