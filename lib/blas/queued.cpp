// The kernels of queued.hpp that have no twin in blas.hpp.
#include "blas/queued.hpp"

#include "blas/element_kernel.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"

namespace quiver::blas::queued {
namespace {

struct ShiftUpdate {
  static constexpr Usage usage{"shift_update", X | Y | Z, X | Y, X | Y, 7};
  static QUIVER_INLINE void apply(auto& e) {
    e.x = mad(e.a.re, e.y, mad(e.a.im, e.z, e.x));
    e.y = mad(e.b.re, e.y, e.b.im * e.z);
  }
};

struct AccumulateArgs {
  struct Row {
    std::byte* y;
    const std::byte* x[most_accumulated];
    const double* a;
  };

  Padding padding;
  int count;
  Table<Row, 12> rows;
};

template <Format x_format, Format y_format, int cell, class Index = int> struct Accumulate {
  template <class Sites> using For = Accumulate<x_format, y_format, cell, Sites>;
  using Args = AccumulateArgs;
  using T = Like<Real<y_format>, Index>;

  static QUIVER_INLINE void run(const Args& args, Index item, int number) {
    if (!args.padding.holds_site(item)) return;
    const Args::Row& row = args.rows.far != nullptr ? args.rows.far[number] : args.rows.near[number];
    auto y = Cell<y_format, cell, Index>::read({row.y}, item, ReadPath::direct);
    for (int i = 0; i < args.count; i++) {
      const auto x = Cell<x_format, cell, Index>::read_scaled({row.x[i]}, item, ReadPath::readonly);
      y = mad(static_cast<T>(row.a[i] * Like<double, Index>{x.factor}), x.value.template as<T>(), y);
    }
    Cell<y_format, cell, Index>::write(row.y, item, y);
  }
};

} // namespace

void update_shifted(Field& x, Field& q, const Field& p, OnDevice ab, const Mask& live) {
  run<ShiftUpdate>({.fields = {&x, &q, &p}, .on_device = ab}, live);
}

void accumulate(Field& y, std::span<const Field> x, OnDevice a, const Mask& live) {
  const int count = static_cast<int>(x.size());
  require(count > 0 && count <= most_accumulated, "accumulate: {} vectors, where 1 to {} fit", count, most_accumulated);
  for (const Field& field : x) {
    require_alike(y, field, "accumulate");
    require(field.format() == x[0].format() && field.format() <= y.format(),
            "accumulate: a vector in {} precision, for a sum in {}", name_of(field.format()), name_of(y.format()));
  }
  const double reals = 2.0 * y.shape().cell * y.shape().slices() * y.lattice().half_volume();
  Launch what{.key = y.lattice().key("accumulate", describe(x[0], y.format()) +
                                                       (2 * count > most_accumulated ? "" : ",few") +
                                                       rows_key(live.size())),
              .range = {y.cells(), live.size()},
              .work = {Activity::blas, 2 * reals * count * live.size(),
                       static_cast<double>(2 * y.vector_bytes() + count * x[0].vector_bytes()) * live.size()}};
  std::vector<AccumulateArgs::Row> rows;
  for (const int k : live) {
    auto& row = rows.emplace_back(AccumulateArgs::Row{y.data(k), {}, &a.of(k)->re});
    for (int i = 0; i < count; i++) row.x[i] = x[i].data(k);
    what.overwritten.push_back(y.bytes(k));
  }
  AccumulateArgs args{Padding(y.lattice()), count, {}};
  const Buffer long_table = args.rows.fill(y.context().device, rows);
  launch(y.context(), what,
         with_formats<true>(
             x[0].format(), y.format(), y.shape().cell,
             []<class C, class P, class N>(C, P, N) { return compile<Accumulate<C::value, P::value, N::value>>(); }),
         args);
}

} // namespace quiver::blas::queued
