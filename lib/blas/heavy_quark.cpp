// The heavy-quark norms of blas.hpp. They divide site by site, so a thread takes all the cells of a site.
#include "blas/blas.hpp"

#include "blas/driver.hpp"
#include "fields/cell.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

namespace quiver::blas {
namespace {

struct HeavyQuarkArgs {
  Padding padding;
  int cells;
  Format format[3];
  Table<std::array<const std::byte*, 3>> rows; // x, y (or null), r
};

// The norms are needed only every few iterations, for every mix of formats, so those are data. Half precision alone
// has a version of its own, since it is too quick to hide the branches.
template <int n, bool all_half> struct HeavyQuark {
  using Args = HeavyQuarkArgs;
  static constexpr int sums = 3;
  static constexpr int longest_run = 2;

  static QUIVER_INLINE auto read(Format format, const std::byte* field, int cell) {
    if constexpr (all_half)
      return Cell<Format::i16, n>::read({field}, cell, ReadPath::readonly);
    else
      return read_any<n>(format, field, cell);
  }

  static QUIVER_INLINE void run(double (&sum)[sums], const Args& a, int item, int row) {
    if (!a.padding.holds_site(item)) return;
    const auto fields = a.rows[row];
    const int stride = a.padding.slice.value();
    double x_norm2 = 0;
    double r_norm2 = 0;
    QUIVER_NO_UNROLL
    for (int c = 0; c < a.cells; c++) {
      const int cell = item + (a.padding.slice.quotient(item) * (a.cells - 1) + c) * stride;
      QUIVER_UNROLL
      for (int i = 1; i < (all_half ? 2 : 3); i++) // a read behind a branch would wait for the one before
        if (fields[i] != nullptr && a.format[i] == Format::i16) Cell<Format::i16, n>::prefetch(fields[i], cell);
      auto x = read(a.format[0], fields[0], cell);
      add_norm2(r_norm2, read(a.format[2], fields[2], cell));
      if (fields[1] != nullptr) x = mad(decltype(x[0].re){1}, read(a.format[1], fields[1], cell), x);
      add_norm2(x_norm2, x);
    }
    sum[0] += x_norm2;
    sum[1] += r_norm2;
    sum[2] += x_norm2 == 0 ? 1 : r_norm2 / x_norm2;
  }
};

Kernel<HeavyQuarkArgs> kernel_for(const HeavyQuarkArgs& args, int cell) {
  return with_constant<12, 3>(cell, [&]<class N>(N) {
    return std::ranges::max(args.format) == Format::i16 ? compile<HeavyQuark<N::value, true>>()
                                                        : compile<HeavyQuark<N::value, false>>();
  });
}

NormsAndValue measure(const Field& x, const Field* y, const Field& r, const Live& live) {
  require_alike(x, r, "heavy-quark norm");
  if (y != nullptr) require_alike(x, *y, "heavy-quark norm");
  const Lattice& lattice = x.lattice();
  Context& context = x.context();
  const Mask rows = members(live, x.size());
  std::vector<std::array<const std::byte*, 3>> table;
  for (const int k : rows) table.push_back({x.data(k), y != nullptr ? y->data(k) : nullptr, r.data(k)});
  HeavyQuarkArgs args{
      Padding(lattice), x.shape().cells, {x.format(), y != nullptr ? y->format() : x.format(), r.format()}, {}};
  const Buffer long_table = args.rows.fill(context.device, table);

  const double sites = static_cast<double>(x.shape().parities) * lattice.half_volume();
  const auto bytes = static_cast<double>(x.vector_bytes() + r.vector_bytes() + (y != nullptr ? y->vector_bytes() : 0));
  const std::string aux = describe(x, r.format()) + (y != nullptr ? std::string(",y=") + name_of(y->format()) : "");
  const int items = x.cells() / x.shape().cells;
  const Kernel<HeavyQuarkArgs> kernel = kernel_for(args, x.shape().cell);
  const Reduction sums(context, rows, x.size(), kernel.sums, items);
  launch(context,
         {.key = lattice.key("heavy_quark", aux + rows_key(rows.size())),
          .range = {items, rows.size()},
          .work = {Activity::blas, (y != nullptr ? 10 : 8) * sites * x.shape().cell * x.shape().cells * rows.size(),
                   bytes * rows.size()},
          .sums = sums.target()},
         kernel, args);
  return {sums.real(0), sums.real(1), sums.real(2) / (sites * (context.isolated() ? 1 : context.comm.size()))};
}

} // namespace

NormsAndValue heavy_quark_norms(const Field& x, const Field& r, const Live& live) {
  return measure(x, nullptr, r, live);
}

NormsAndValue xpy_heavy_quark_norms(const Field& x, const Field& y, const Field& r, const Live& live) {
  return measure(x, &y, r, live);
}

} // namespace quiver::blas
