#include "fields/field_transfer.hpp"

#include "core/error.hpp"
#include "fields/caller_array.hpp"
#include "fields/cell.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

namespace quiver {

BasisChange into_our_basis(GammaBasis basis) {
  constexpr double r = std::numbers::sqrt2 / 2;
  switch (basis) {
  case GammaBasis::ukqcd: return {{{0, -1, 0, 0}, {1, 0, 0, 0}, {0, 0, 0, -1}, {0, 0, 1, 0}}};
  case GammaBasis::dirac_pauli: return {{{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 0, -1}, {0, 0, 1, 0}}};
  case GammaBasis::chiral: return {{{0, r, 0, -r}, {-r, 0, r, 0}, {0, -r, 0, -r}, {r, 0, r, 0}}};
  default: return {{{r, 0, r, 0}, {0, r, 0, r}, {r, 0, -r, 0}, {0, r, 0, -r}}};
  }
}

namespace {

struct TransferArgs {
  Geometry geometry;
  Divisor slice_sites;
  std::byte* field;
  Format format;
  CallerArray piece;
  int first;
  SiteOrder order;
  int slices;
  bool spin_fastest;
  bool planes;
  BasisChange basis;
  double scale;

  // The cell that holds the caller's record.
  [[nodiscard]] QUIVER_INLINE int cell(int record) const {
    const int stride = padded(geometry.half_volume);
    const int slice = slice_sites.quotient(record);
    if (order == SiteOrder::natural) {
      const int site = record - slice / 2 * 2 * geometry.half_volume;
      return (index_of(parity_of(geometry.natural_site(site).x)) * (slices / 2) + slice / 2) * stride + site / 2;
    }
    const int ours = order == SiteOrder::odd_even ? (slice + slices / 2) % slices : slice;
    return ours * stride + (record - slice * geometry.half_volume);
  }

  // Of a real part, and from there to its imaginary part.
  template <int n> [[nodiscard]] QUIVER_INLINE std::size_t place(int item, int i) const {
    const std::size_t number = n == 12 && spin_fastest ? 4 * (i % 3) + i / 3 : i;
    return planes ? (2 * number + 2 - slices) * geometry.half_volume + item : 2 * (std::size_t{n} * item + number);
  }
  template <int n> [[nodiscard]] QUIVER_INLINE std::size_t apart() const {
    return planes ? std::size_t{2} * n * geometry.half_volume : 1;
  }

  template <int n> [[nodiscard]] QUIVER_INLINE Vector<double, n> convert(const Vector<double, n>& v) const {
    Vector<double, n> result = v;
    if constexpr (n == 12) {
      QUIVER_UNROLL
      for (int i = 0; i < 12; i++) {
        result[i] = {};
        QUIVER_UNROLL
        for (int s = 0; s < 4; s++) result[i] = mad(basis[i / 3][s], v[3 * s + i % 3], result[i]);
      }
    }
    return scale * result;
  }
};

template <int n> struct Import {
  using Args = TransferArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int /*row*/) {
    Vector<double, n> v;
    QUIVER_UNROLL
    for (int i = 0; i < n; i++) v[i] = a.piece.get(a.place<n>(item, i), a.apart<n>());
    write_any(a.format, a.field, a.cell(a.first + item), a.convert(v));
  }
};

template <int n> struct Export {
  using Args = TransferArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int /*row*/) {
    const Vector<double, n> v = a.convert(read_any<n>(a.format, a.field, a.cell(a.first + item)));
    QUIVER_UNROLL
    for (int i = 0; i < n; i++) a.piece.set(a.place<n>(item, i), a.apart<n>(), v[i]);
  }
};

struct NoiseArgs {
  Geometry geometry;
  std::byte* field;
  Format format;
  int cells;
  std::uint64_t seed;
  int vector;
  RandomUse use;
};

template <int n> struct Noise {
  using Args = NoiseArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int slice) {
    const Site site = a.geometry.site(item, slice < a.cells ? Parity::even : Parity::odd);
    const std::uint64_t index = (std::uint64_t{1} << 24) * a.vector + slice % a.cells;
    RandomStream random(a.seed, a.geometry.global_index(site.x), purpose_of(a.use, index));
    Vector<double, n> v;
    QUIVER_NO_UNROLL
    for (int i = 0; i < n; i++) v[i] = random.gaussian();
    write_any(a.format, a.field, slice * padded(a.geometry.half_volume) + item, v);
  }
};

void transfer(Way way, const Field& field, int k, void* array, const SpinorLayout& layout, double scale) {
  const Lattice& lattice = field.lattice();
  const Shape shape = field.shape();
  require(!layout.planes || shape.cells == 1, "QDP-JIT's order has no flavours or fifth dimension, and a site has {}",
          shape.cells);
  TransferArgs args{.geometry = lattice.geometry(),
                    .slice_sites = Divisor(lattice.half_volume()),
                    .field = field.data(k),
                    .format = field.format(),
                    .piece = {nullptr, layout.format},
                    .first = 0,
                    .order = shape.parities == 2 ? layout.order : SiteOrder::even_odd,
                    .slices = shape.slices(),
                    .spin_fastest = layout.spin_fastest,
                    .planes = layout.planes,
                    .basis = into_our_basis(layout.basis),
                    .scale = scale};
  if (way == Way::out)
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < i; j++) std::swap(args.basis[i][j], args.basis[j][i]);

  const auto kernel = with_constant<12, 3>(shape.cell, [&](auto n) {
    return way == Way::in ? compile<Import<decltype(n)::value>>() : compile<Export<decltype(n)::value>>();
  });
  const std::size_t record_bytes = 2 * shape.cell * bytes_per_real(layout.format);
  const Records records{static_cast<std::size_t>(shape.slices()) * lattice.half_volume(), record_bytes, record_bytes,
                        layout.location};
  const auto convert = [&](std::byte* piece, std::size_t first, int count) {
    args.piece.data = piece;
    args.first = static_cast<int>(first);
    const double bytes = static_cast<double>(count) * (record_bytes + cell_bytes(field.format(), shape.cell));
    launch(field.context(),
           {.key = lattice.key(way == Way::in ? "import_spinor" : "export_spinor", "n=" + std::to_string(shape.cell)),
            .range = {count},
            .work = {Activity::transfer, 0, bytes},
            .rare = true},
           kernel, args);
  };
  if (way == Way::in)
    field.context().staging.upload(array, records, convert);
  else
    field.context().staging.download(array, records, convert);
}

} // namespace

void upload(Field& field, int k, const void* array, const SpinorLayout& layout, double scale) {
  transfer(Way::in, field, k, const_cast<void*>(array), layout, scale);
}

void download(void* array, const Field& field, int k, const SpinorLayout& layout, double scale) {
  transfer(Way::out, field, k, array, layout, scale);
}

void fill_with_noise(Field& field, std::uint64_t seed, int first, RandomUse use) {
  const Lattice& lattice = field.lattice();
  const Shape shape = field.shape();
  for (int k = 0; k < field.size(); k++)
    launch(
        field.context(),
        {.key = lattice.key("noise", "n=" + std::to_string(shape.cell) + ",slices=" + std::to_string(shape.slices())),
         .range = {lattice.half_volume(), shape.slices()},
         .work = {Activity::blas, 0, static_cast<double>(field.vector_bytes())},
         .rare = true},
        shape.cell == 12 ? compile<Noise<12>>() : compile<Noise<3>>(),
        NoiseArgs{lattice.geometry(), field.data(k), field.format(), shape.cells, seed, first + k, use});
}

} // namespace quiver
