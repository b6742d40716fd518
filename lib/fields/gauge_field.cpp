#include "fields/gauge_field.hpp"

#include "core/error.hpp"
#include "fields/caller_array.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

namespace quiver {
namespace {

// How a caller's array holds a link, or a momentum.
struct CallersLink {
  using Element = MatrixElement;
  static constexpr const char* name = "links";
  static constexpr int numbers = 9;
  static QUIVER_INLINE Vector<double, numbers> pack(const Link& u) { return Element::pack(u); }
  static QUIVER_INLINE Link unpack(const Vector<double, numbers>& v) { return Element::unpack(v); }
};

struct CallersMomentum {
  using Element = AlgebraElement;
  static constexpr const char* name = "momenta";
  static constexpr int numbers = 5;
  static QUIVER_INLINE Vector<double, numbers> pack(const Link& p) {
    return {{p[0][1], p[0][2], p[1][2], {p[0][0].im, p[1][1].im}, {p[2][2].im, 0}}};
  }
  static QUIVER_INLINE Link unpack(const Vector<double, numbers>& v) {
    const double mean = (v[3].re + v[3].im + v[4].re) / 3;
    return Element::unpack({{v[0], v[1], v[2], {v[3].re - mean, v[3].im - mean}}});
  }
};

template <class Record> struct MoveLinks {
  struct Args {
    Geometry geometry;
    SiteWriter<typename Record::Element> field;
    Way way;
    CallerArray piece;
    std::size_t stride;
    int first_site;
    int first_direction;
    LinkOrder order;
  };

  static QUIVER_INLINE void run(const Args& a, int item, int row) {
    const int n = a.first_site + item;
    const int half = a.geometry.half_volume;
    const Site site = a.order == LinkOrder::natural ? a.geometry.natural_site(n)
                                                    : a.geometry.site(n % half, n < half ? Parity::even : Parity::odd);
    const int mu = a.first_direction + row;
    const bool planes = a.order == LinkOrder::planes;
    const CallerArray array{a.piece.data + item * (planes ? bytes_per_real(a.piece.format) : a.stride), a.piece.format};
    constexpr int numbers = Record::numbers;
    const std::size_t apart = planes ? std::size_t{2} * numbers * half : 1;
    Vector<double, numbers> v = Record::pack(a.way == Way::out ? a.field.get(site.x, mu) : Link{});
    QUIVER_UNROLL
    for (int k = 0; k < numbers; k++) {
      const std::size_t place = planes ? std::size_t{2} * k * half : 2 * (numbers * row + k);
      if (a.way == Way::in)
        v[k] = array.get(place, apart);
      else
        array.set(place, apart, v[k]);
    }
    if (a.way == Way::in) a.field.set(site.x, mu, Record::unpack(v));
  }
};

template <class Record>
void transfer(Way way, const Lattice& lattice, const SiteWriter<typename Record::Element>& field, void* array,
              const LinkLayout& layout) {
  const int rows = layout.order == LinkOrder::by_direction || layout.order == LinkOrder::planes ? 1 : 4;
  require(layout.order != LinkOrder::planes || Record::numbers == 9, "QDP-JIT's order is for links, not for {}",
          Record::name);
  const std::size_t real_bytes = bytes_per_real(layout.format);
  const std::size_t bytes = 2 * Record::numbers * real_bytes * rows;
  const std::size_t stride = layout.site_bytes != 0 ? layout.site_bytes : bytes;
  require(layout.offset <= stride && bytes <= stride - layout.offset && layout.offset % real_bytes == 0 &&
              stride % real_bytes == 0,
          "four {} of {} bytes in all do not lie aligned at offset {} of a site structure of {} bytes", Record::name,
          bytes, layout.offset, stride);
  const Records records{static_cast<std::size_t>(lattice.volume()), bytes, stride, layout.location};
  for (int mu = 0; mu < 4; mu += rows) {
    auto* start = static_cast<std::byte*>(rows == 1 ? static_cast<void**>(array)[mu] : array);
    require(start != nullptr, "the pointer to the {} of direction {} is null", Record::name, axis_name(mu));
    const auto convert = [&](std::byte* piece, std::size_t first, int count) {
      launch(lattice.context(),
             {.key = lattice.key(fmt::format("{}port_{}", way == Way::in ? "im" : "ex", Record::name),
                                 "rows=" + std::to_string(rows)),
              .range = {count, rows},
              .work = {Activity::transfer, 0,
                       static_cast<double>(count * (bytes + rows * cell_bytes(Format::f64, Record::Element::numbers)))},
              .rare = true},
             compile<MoveLinks<Record>>(),
             {lattice.geometry(),
              field,
              way,
              {piece, layout.format},
              records.stride_on_device(),
              static_cast<int>(first),
              mu,
              layout.order});
    };
    if (way == Way::in)
      lattice.context().staging.upload(start + layout.offset, records, convert);
    else
      lattice.context().staging.download(start + layout.offset, records, convert);
  }
}

} // namespace

void GaugeField::upload(const void* array, const LinkLayout& layout) {
  transfer<CallersLink>(Way::in, lattice(), write(), const_cast<void*>(array), layout);
}

void GaugeField::download(void* array, const LinkLayout& layout) const {
  transfer<CallersLink>(Way::out, lattice(), {read_own_sites()}, array, layout);
}

void upload(MomentumField& p, const void* array, const LinkLayout& layout) {
  transfer<CallersMomentum>(Way::in, p.lattice(), p.write(), const_cast<void*>(array), layout);
}

void download(void* array, const MomentumField& p, const LinkLayout& layout) {
  transfer<CallersMomentum>(Way::out, p.lattice(), {p.read_own_sites()}, array, layout);
}

} // namespace quiver
