#include "fields/border.hpp"

#include "fields/caller_array.hpp"
#include "fields/halo.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

#include <algorithm>

namespace quiver {
namespace {

// Some layers of some planes, on both sides of one direction. Rows are sides, and then sheets: one layer of one plane.
struct MoveSheets {
  struct Args {
    SitePlanes field;
    int numbers;
    Way way;
    int mu;
    Coords corner;
    Extents size;
    int first_sheet;
    std::byte* messages[2]; // to or from the rank behind, and the one ahead
  };

  static QUIVER_INLINE void run(const Args& a, int item, int row) {
    const int side = row % 2;
    const int sheet = a.first_sheet + row / 2;
    Coords x = coords_of(item, a.size);
    QUIVER_UNROLL
    for (int nu = 0; nu < 4; nu++) {
      const int depth = a.field.border[nu];
      const int outward = a.way == Way::in ? depth : 0;
      const int first_layer = side == 0 ? -outward : a.field.part.local[nu] - depth + outward;
      x[nu] += nu == a.mu ? first_layer + sheet / a.field.planes : a.corner[nu];
    }
    const int site = a.field.index(x);
    const std::size_t sites = volume_of(a.size);
    auto* tile = reinterpret_cast<Complex<double>*>(a.field.data + sheet % a.field.planes * a.field.plane_bytes) +
                 std::size_t{1} * (site - site % warp_size) * a.numbers;
    auto* message = reinterpret_cast<Complex<double>*>(a.messages[side]) + sites * a.numbers * (row / 2);
    for (int k = 0; k < a.numbers; k++) {
      Complex<double>& stored = tile[k * warp_size + site % warp_size]; // see tiles.hpp
      Complex<double>& sent = message[k * sites + item];
      if (a.way == Way::in)
        stored = sent;
      else
        sent = stored;
    }
  }
};

void exchange_sheets(const Lattice& lattice, MoveSheets::Args args, int sheets, std::size_t sheet_bytes) {
  Context& context = lattice.context();
  FaceBytes bytes{};
  bytes[args.mu] = sheets * sheet_bytes;
  const auto move = [&](Way way, const FacePointers& places) {
    args.way = way;
    for (int side = 0; side < 2; side++) args.messages[side] = places[Leg{args.mu, 2 * side - 1}.number()];
    launch(context,
           {.key = lattice.key("move_border"),
            .range = {static_cast<int>(volume_of(args.size)), 2 * sheets},
            .work = {Activity::communication, 0, 4.0 * static_cast<double>(bytes[args.mu])},
            .rare = true},
           compile<MoveSheets>(), args);
  };
  lattice.halo_exchange().exchange(
      bytes, [&](const FacePointers& places) { move(Way::out, places); },
      [&](const FacePointers& places) { move(Way::in, places); });
}

} // namespace

// One direction after another, each time with the borders already filled, which brings in the corners.
void fill_border(const Lattice& lattice, const SitePlanes& field, int numbers) {
  constexpr std::size_t usual_bytes = std::size_t{4} << 20; // of a message, since the halo buffers never shrink
  MoveSheets::Args args{field, numbers, Way::out, 0, {}, field.part.local, 0, {}};
  for (int mu = 0; mu < 4; mu++) {
    if (field.border[mu] == 0) continue;
    args.mu = mu;
    args.size[mu] = 1;
    const std::size_t sheet_bytes = volume_of(args.size) * cell_bytes(Format::f64, numbers);
    const int sheets = field.border[mu] * field.planes;
    const auto at_once = static_cast<int>(std::clamp<std::size_t>(usual_bytes / sheet_bytes, 1, sheets));
    for (args.first_sheet = 0; args.first_sheet < sheets; args.first_sheet += at_once)
      exchange_sheets(lattice, args, std::min(at_once, sheets - args.first_sheet), sheet_bytes);
    args.corner[mu] = -field.border[mu];
    args.size[mu] = field.part.local[mu] + 2 * field.border[mu];
  }
}

} // namespace quiver
