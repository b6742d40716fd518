#include "fields/gauge_field.hpp"

#include "core/error.hpp"
#include "fields/caller_array.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

#include <atomic>

namespace quiver {
namespace {

constexpr std::size_t link_bytes = sizeof(Link);

QUIVER_INLINE void move_link(Way way, const GaugeWriter& field, const Coords& x, int mu, const CallerArray& array,
                             std::size_t first) {
  Link u = way == Way::out ? field.get(x, mu) : Link{};
  QUIVER_UNROLL
  for (int k = 0; k < 9; k++) {
    if (way == Way::in)
      u[k / 3][k % 3] = array.get(first + k);
    else
      array.set(first + k, u[k / 3][k % 3]);
  }
  if (way == Way::in) field.set(x, mu, u);
}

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
    move_link(a.way, a.field, site.x, a.first_direction + row, {a.piece.data + item * a.stride, a.piece.format},
              9 * row);
  }
};

struct MoveBox {
  struct Args {
    GaugeWriter field;
    Way way;
    Coords corner;
    Extents size;
    std::byte* packed;
  };

  static QUIVER_INLINE void run(const Args& a, int item, int mu) {
    Coords x = coords_of(item, a.size);
    for (int nu = 0; nu < 4; nu++) x[nu] += a.corner[nu];
    move_link(a.way, a.field, x, mu, {a.packed, Format::f64}, 9 * (std::size_t{4} * item + mu));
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

// One direction after another, each time with the borders already filled, which brings in the corners.
void fill_border(const Lattice& lattice, const GaugeWriter& view) {
  Context& context = lattice.context();
  Device& device = context.device;
  Coords corner{};
  Extents size = view.extent;
  for (int mu = 0; mu < 4; mu++) {
    const int border = view.border[mu];
    if (border == 0) continue;
    const int extent = view.extent[mu];
    size[mu] = border;
    const auto sites = static_cast<int>(volume_of(size));
    const std::size_t bytes = 4 * link_bytes * sites;
    const Buffer packed = device.allocate(bytes);
    const auto move = [&](Way way, int start) {
      corner[mu] = start;
      launch(context,
             {.key = lattice.key("move_link_border"),
              .range = {sites, 4},
              .work = {Activity::communication, 0, 2.0 * static_cast<double>(bytes)},
              .rare = true},
             compile<MoveBox>(), {view, way, corner, size, packed.data()});
    };
    for (const int step : {1, -1}) {
      move(Way::out, step > 0 ? extent - border : 0);
      if (context.comm.grid()[mu] > 1) {
        const Profile::Scope scope(context.profile, Activity::communication);
        const Buffer out = device.allocate(bytes, Memory::pinned);
        const Buffer in = device.allocate(bytes, Memory::pinned);
        device.copy(out.data(), packed.data(), bytes);
        device.synchronize();
        context.comm.shift(in.bytes(), out.bytes(), mu, step);
        device.copy(packed.data(), in.data(), bytes);
        device.synchronize();
      }
      move(Way::in, step > 0 ? -border : extent);
    }
    corner[mu] = -border;
    size[mu] = extent + 2 * border;
  }
}

// No two states of any fields have the same one.
std::uint64_t new_version() {
  static std::atomic<std::uint64_t> latest = 0;
  return ++latest;
}

} // namespace

struct GaugeField::State {
  Lattice lattice;
  int border;
  Buffer buffer = {};
  GaugeWriter view = {};
  std::uint64_t version = new_version();
  std::uint64_t version_of_border = version;
};

std::optional<GaugeField> GaugeField::Version::successor() const {
  const std::shared_ptr<State> field = field_.lock();
  return field && field->version != number_ ? std::optional(GaugeField(field)) : std::nullopt;
}

GaugeField::GaugeField(const Lattice& lattice, int border) : state_(std::make_shared<State>(State{lattice, border})) {
  lattice.require_depth(border);
  GaugeView& view = state_->view;
  Extents whole = view.extent = lattice.local();
  for (int mu = 0; mu < 4; mu++) {
    view.border[mu] = lattice.geometry().split[mu] ? border : 0;
    whole[mu] += 2 * view.border[mu];
  }
  require(volume_of(whole) <= max_local_volume,
          "links on {} sites, with their border, exceed the limit of {} for one rank", to_string(whole),
          max_local_volume);
  state_->buffer = context().device.allocate(gauge_field_bytes(whole));
  view.data = state_->buffer.data();
  view.direction_bytes = state_->buffer.size() / 4;
}

const Lattice& GaugeField::lattice() const { return state_->lattice; }
int GaugeField::border() const { return state_->border; }

GaugeField::Version GaugeField::version() const {
  Version now;
  now.field_ = state_;
  now.number_ = state_->version;
  return now;
}

GaugeView GaugeField::read() const {
  if (state_->version_of_border != state_->version) fill_border(lattice(), state_->view);
  state_->version_of_border = state_->version;
  return state_->view;
}

GaugeWriter GaugeField::write() {
  state_->version = new_version();
  return state_->view;
}

GaugeWriter GaugeField::update() {
  (void)read();
  return write();
}

void GaugeField::upload(const void* array, const LinkLayout& layout) {
  transfer(Way::in, lattice(), write(), const_cast<void*>(array), layout);
}

void GaugeField::download(void* array, const LinkLayout& layout) const {
  transfer(Way::out, lattice(), state_->view, array, layout);
}

std::size_t gauge_field_bytes(const Extents& local) {
  return 4 * link_bytes * static_cast<std::size_t>((volume_of(local) + warp_size - 1) / warp_size * warp_size);
}

} // namespace quiver
