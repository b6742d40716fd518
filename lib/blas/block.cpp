#include "blas/block.hpp"

#include "blas/block_kernels.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"

namespace quiver::blas {
namespace {

int count(const Set& set) { return static_cast<int>(set.size()); }

void check_sets(const char* what, const Set& x, const Set& y) {
  for (const Set* set : {&x, &y})
    for (const Field& field : *set) {
      require_alike(y.front(), field, what);
      require(field.format() == set->front().format(), "{}: a set mixes {} and {} precision", what,
              name_of(set->front().format()), name_of(field.format()));
    }
  require(x.empty() || y.front().format() >= x.front().format(), "{}: y is less precise than x", what);
}

std::byte* data_or_null(const Set& set, int i, int k) { return i < count(set) ? set[i].data(k) : nullptr; }

// `passes` is how often the y, or the w, are read and written.
Launch block_launch(const char* name, const Set& x, const Set& y, int tiles, int rows, int passes) {
  const Field& first = y.front();
  const Field& first_x = x.empty() ? first : x.front();
  const double numbers =
      static_cast<double>(first.shape().cell) * first.shape().slices() * first.lattice().half_volume();
  const auto bytes = static_cast<double>(x.size() * first_x.vector_bytes() + passes * y.size() * first.vector_bytes());
  return {.key = first.lattice().key(name, fmt::format("{},x={}{}", describe(first_x, first.format()),
                                                       std::bit_floor(x.size()), rows_key(tiles))),
          .range = {first.cells(), tiles},
          .work = {Activity::blas, 8 * numbers * count(x) * count(y) * rows, bytes * rows},
          .rows_share_data = tiles > rows};
}

Matrices inner_products(const Set& x, const Set& y, const Live& live, bool hermitian) {
  require(!x.empty() && !y.empty(), "a block of {} by {} inner products is empty", x.size(), y.size());
  check_sets("block of inner products", x, y);
  const Field& first = y.front();
  const Mask rows = members(live, first.size());
  const auto wide = wide_dot_block_kernel(x.front().format(), first.format(), first.shape().cell);
  const bool whole_tiles = first.lattice().half_volume() % warp_size == 0;
  const int side = wide && whole_tiles && std::max(count(x), count(y)) > tile ? wide_tile : tile;
  struct Corner {
    int k, i, j;
  };
  std::vector<Corner> corners;
  std::vector<DotTile> tiles;
  Matrices result(first.size());
  for (const int k : rows) {
    result[k].setZero(count(x), count(y));
    for (int i = 0; i < count(x); i += side)
      for (int j = hermitian ? i : 0; j < count(y); j += side) {
        corners.push_back({k, i, j});
        DotTile& t = tiles.emplace_back();
        for (int n = 0; n < side; n++) t.x[n] = data_or_null(x, i + n, k), t.y[n] = data_or_null(y, j + n, k);
      }
  }
  DotBlockArgs args{Padding(first.lattice()), {}};
  const Buffer long_table = args.tiles.fill(first.context().device, tiles);
  const auto sums = reduce(
      first.context(),
      block_launch(side == tile ? "dot_block" : "wide_dot_block", x, y, static_cast<int>(tiles.size()), rows.size(), 1),
      side == tile ? dot_block_kernel(x.front().format(), first.format(), first.shape().cell) : *wide, args);
  const double* sum = sums.data();
  for (const auto [k, i, j] : corners)
    for (int n = 0; n < side * side; n++, sum += 2)
      if (i + n / side < count(x) && j + n % side < count(y)) result[k](i + n / side, j + n % side) = {sum[0], sum[1]};
  if (hermitian)
    for (const int k : rows) {
      result[k].diagonal().imag().setZero();
      result[k] = Matrix(result[k].selfadjointView<Eigen::Upper>());
    }
  return result;
}

} // namespace

Set as_set(const Field& batch) {
  Set set;
  set.reserve(batch.size());
  for (int k = 0; k < batch.size(); k++) set.push_back(batch[k]);
  return set;
}

Matrices dot_block(const Set& x, const Set& y, const Live& live) { return inner_products(x, y, live, false); }

Matrices hermitian_dot_block(const Set& x, const Set& y, const Live& live) {
  require(x.size() == y.size(), "a block of {} by {} inner products cannot be Hermitian", x.size(), y.size());
  return inner_products(x, y, live, true);
}

void combine(Set& w, const Matrices& a, const Set& x, const Live& live) { caxpyz_block(w, a, x, {}, live); }
void caxpy_block(Set& y, const Matrices& a, const Set& x, const Live& live) { caxpyz_block(y, a, x, y, live); }

void caxpyz_block(Set& w, const Matrices& a, const Set& x, const Set& y, const Live& live) {
  if (w.empty()) return;
  const Field& first = w.front();
  check_sets("block update", x, w);
  check_sets("block update", y, w);
  require(y.empty() || (y.size() == w.size() && y.front().format() == first.format()),
          "block update: y and w differ in number or format");
  const Mask rows = members(live, first.size());
  std::vector<UpdateTile> tiles;
  std::vector<const std::byte*> inputs;
  std::vector<Complex<double>> coefficients;
  std::vector<std::span<std::byte>> overwritten;
  for (const int k : rows) {
    const Matrix& matrix = a.at(a.size() == 1 ? 0 : k);
    require(matrix.rows() == count(x) && matrix.cols() == count(w),
            "block update: {} by {} coefficients for {} inputs and {} outputs", matrix.rows(), matrix.cols(), x.size(),
            w.size());
    for (int j = 0; j < count(w); j += tile) {
      UpdateTile& t = tiles.emplace_back(
          UpdateTile{{}, {}, static_cast<int>(inputs.size()), static_cast<int>(coefficients.size())});
      for (int n = 0; n < tile; n++) {
        t.w[n] = data_or_null(w, j + n, k), t.y[n] = data_or_null(y, j + n, k);
        if (t.w[n] != nullptr && t.w[n] == t.y[n]) overwritten.push_back(w[j + n].bytes(k));
      }
      for (int n = 0; n < tile * count(x); n++) {
        const std::complex<double> c = j + n % tile < count(w) ? matrix(n / tile, j + n % tile) : 0;
        coefficients.push_back({c.real(), c.imag()});
      }
    }
    for (const Field& field : x) inputs.push_back(field.data(k));
  }
  std::vector<Complex<float>> rounded;
  if (first.format() != Format::f64) {
    for (const Complex<double> c : coefficients) rounded.push_back(c.as<float>());
    coefficients.clear();
  }
  Device& device = first.context().device;
  UpdateBlockArgs args{Padding(first.lattice()), count(x), {}, {}, {}, {}};
  const std::array long_tables{args.tiles.fill(device, tiles), args.x.fill(device, inputs),
                               args.double_coefficients.fill(device, coefficients),
                               args.single_coefficients.fill(device, rounded)};
  Launch what = block_launch("update_block", x, w, static_cast<int>(tiles.size()), rows.size(), y.empty() ? 1 : 2);
  what.overwritten = std::move(overwritten);
  launch(first.context(), what,
         update_block_kernel((x.empty() ? first : x.front()).format(), first.format(), first.shape().cell), args);
}

} // namespace quiver::blas
