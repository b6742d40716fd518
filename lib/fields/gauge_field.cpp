#include "fields/gauge_field.hpp"

#include "core/error.hpp"
#include "fields/caller_array.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

namespace quiver {
namespace {

constexpr std::size_t link_bytes = sizeof(Link);

struct MoveLinks {
  struct Args {
    Geometry geometry;
    GaugeWriter field;
    Way way;
    CallerArray piece;
    std::size_t stride;
    int first_site;
    int first_direction;
    bool natural;
  };

  static QUIVER_INLINE void run(const Args& a, int item, int row) {
    const int n = a.first_site + item;
    const int half = a.geometry.half_volume;
    const Site site =
        a.natural ? a.geometry.natural_site(n) : a.geometry.site(n % half, n < half ? Parity::even : Parity::odd);
    const int mu = a.first_direction + row;
    const CallerArray array{a.piece.data + item * a.stride, a.piece.format};
    Link u = a.way == Way::out ? a.field.get(site.x, mu) : Link{};
    QUIVER_UNROLL
    for (int k = 0; k < 9; k++) {
      if (a.way == Way::in)
        u[k / 3][k % 3] = array.get(9 * row + k);
      else
        array.set(9 * row + k, u[k / 3][k % 3]);
    }
    if (a.way == Way::in) a.field.set(site.x, mu, u);
  }
};

void transfer(Way way, const Lattice& lattice, const GaugeWriter& field, void* array, const LinkLayout& layout) {
  const int rows = layout.order == LinkOrder::by_direction ? 1 : 4;
  const std::size_t real_bytes = bytes_per_real(layout.format);
  const std::size_t bytes = 18 * real_bytes * rows;
  const std::size_t stride = layout.site_bytes != 0 ? layout.site_bytes : bytes;
  require(layout.offset + bytes <= stride && layout.offset % real_bytes == 0 && stride % real_bytes == 0,
          "four links of {} bytes in all do not lie aligned at offset {} of a site structure of {} bytes", bytes,
          layout.offset, stride);
  const Records records{static_cast<std::size_t>(lattice.volume()), bytes, stride, layout.location};
  for (int mu = 0; mu < 4; mu += rows) {
    auto* start = static_cast<std::byte*>(rows == 1 ? static_cast<void**>(array)[mu] : array);
    require(start != nullptr, "the pointer to the links of direction {} is null", axis_name(mu));
    const auto convert = [&](std::byte* piece, std::size_t first, int count) {
      launch(lattice.context(),
             {.key = lattice.key(way == Way::in ? "import_links" : "export_links", "rows=" + std::to_string(rows)),
              .range = {count, rows},
              .work = {Activity::transfer, 0, static_cast<double>(count * (bytes + rows * link_bytes))},
              .rare = true},
             compile<MoveLinks>(),
             {lattice.geometry(),
              field,
              way,
              {piece, layout.format},
              stride,
              static_cast<int>(first),
              mu,
              layout.order == LinkOrder::natural});
    };
    if (way == Way::in)
      lattice.context().staging.upload(start + layout.offset, records, convert);
    else
      lattice.context().staging.download(start + layout.offset, records, convert);
  }
}

} // namespace

void GaugeField::upload(const void* array, const LinkLayout& layout) {
  transfer(Way::in, lattice(), write(), const_cast<void*>(array), layout);
}

void GaugeField::download(void* array, const LinkLayout& layout) const {
  transfer(Way::out, lattice(), {read_own_sites()}, array, layout);
}

} // namespace quiver
