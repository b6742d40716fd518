#include "multigrid/aggregates.hpp"

#include "core/error.hpp"
#include "fields/cell.hpp"
#include "runtime/context.hpp"
#include "runtime/to_device.hpp"
#include "target/compile.hpp"

#include <numeric>

namespace quiver::mg {
namespace {

struct MoveRow {
  std::byte* field;
  std::byte* pieces;
};

struct MoveArgs {
  const int* places;
  int length;
  SiteShape site;
  Format format;
  Table<MoveRow> rows;
};

// An item is a site. The chiralities of a spinor (u, l) are (u + l) / sqrt(2) and (u - l) / sqrt(2).
template <Format format, bool gathers> struct MoveSpinors {
  using Args = MoveArgs;
  static constexpr float root_half = std::numbers::sqrt2_v<float> / 2;

  static QUIVER_INLINE void run(const Args& a, int site, int k) {
    const MoveRow row = a.rows[k];
    // A piece holds the first two numbers of all its sites, then the next two, so that neighbours share sectors.
    const auto at = [&](int n) {
      return sizeof(Number) * static_cast<std::size_t>(a.places[site] + n * (a.length / 3));
    };
    Vector<float, 12> psi;
    Words<6 * sizeof(Number)> chiral[2];
    if constexpr (gathers) {
      psi = Cell<format, 12>::read({row.field}, site, ReadPath::readonly);
      QUIVER_UNROLL
      for (int i = 0; i < 12; i++) {
        chiral[0].set(i, root_half * (psi.real(i) + psi.real(i + 12)));
        chiral[1].set(i, root_half * (psi.real(i) - psi.real(i + 12)));
      }
      QUIVER_UNROLL
      for (int n = 0; n < 6; n++) store<16>(row.pieces, at(n), &chiral[n / 3].word[4 * (n % 3)]);
    } else {
      QUIVER_UNROLL
      for (int n = 0; n < 6; n++) load<16>(&chiral[n / 3].word[4 * (n % 3)], {row.pieces}, at(n), ReadPath::readonly);
      QUIVER_UNROLL
      for (int i = 0; i < 12; i++) {
        psi.real(i) = root_half * (chiral[0].template get<float>(i) + chiral[1].template get<float>(i));
        psi.real(i + 12) = root_half * (chiral[0].template get<float>(i) - chiral[1].template get<float>(i));
      }
      Cell<format, 12>::write(row.field, site, psi);
    }
  }
};

// An item is a site. A piece holds the first colour of all its sites, then the next.
template <bool gathers> struct MoveColours {
  using Args = MoveArgs;

  static QUIVER_INLINE void run(const Args& a, int site, int k) {
    const MoveRow row = a.rows[k];
    Number* const first = reinterpret_cast<Number*>(row.pieces) + a.places[site];
    Vector<double, 3> v;
    if constexpr (gathers) v = read_any<3>(a.format, row.field, site);
    QUIVER_UNROLL
    for (int c = 0; c < 3; c++) {
      Number& in_piece = first[c * (a.length / 3)];
      if constexpr (gathers)
        in_piece = v[c].as<float>();
      else
        v[c] = in_piece.as<double>();
    }
    if constexpr (!gathers) write_any<3>(a.format, row.field, site, v);
  }
};

// An item is a number of a coarse vector.
template <bool gathers> struct MoveNumbers {
  using Args = MoveArgs;

  static QUIVER_INLINE void run(const Args& a, int item, int k) {
    const MoveRow row = a.rows[k];
    const int chiral_site = item / a.site.chiral_numbers;
    const int place = a.places[chiral_site / a.site.chiralities];
    Number& in_field = reinterpret_cast<Number*>(row.field)[item];
    Number* in_piece =
        reinterpret_cast<Number*>(row.pieces) +
        (place < 0 ? 0 : place + chiral_site % a.site.chiralities * a.length + item % a.site.chiral_numbers);
    if constexpr (!gathers)
      in_field = place < 0 ? Number{} : *in_piece;
    else if (place >= 0)
      *in_piece = in_field;
  }
};

template <bool gathers> Kernel<MoveArgs> move_kernel(const Finer& finer, Format format) {
  if (!finer.is_lattice) return compile<MoveNumbers<gathers>>();
  if (finer.site == colour_site) return compile<MoveColours<gathers>>();
  return format == Format::i16 ? compile<MoveSpinors<Format::i16, gathers>>()
                               : compile<MoveSpinors<Format::f32, gathers>>();
}

} // namespace

Aggregates::Aggregates(const Finer& finer, const Extents& block, const CoarseGrid& below)
    : context_(below.context()), finer_(finer), pieces_(finer.site.chiralities * below.all_slots()) {
  const Sites& sites = finer.sites;
  const SiteShape site = finer.site;
  require(!finer.is_lattice || site == spinor_site || site == colour_site,
          "multigrid coarsens spinors and colour vectors, not sites of {} x {} numbers", site.chiralities,
          site.chiral_numbers);
  // A piece keeps this many numbers of a site together.
  const int adjacent = finer.is_lattice ? site.chiral_numbers / 3 : site.chiral_numbers;
  const int halves = sites.parity_count();
  length_ = finer.cells * site.chiral_numbers *
            round_up(round_up(static_cast<int>(volume_of(block)), halves) / halves,
                     tile / std::gcd(tile, site.chiral_numbers));
  has_padding_ =
      std::int64_t{length_} * pieces_ * halves != std::int64_t{site.numbers()} * finer.cells * sites.volume();
  std::array<std::vector<int>, 2> places{std::vector(finer.slots, -1), std::vector(finer.slots, -1)};
  std::vector<std::pair<int, int>> within(volume_of(block)); // how far a site's index and parity are from the corner's
  for (int n = 0; n < std::ssize(within); n++) {
    const Coords x = coords_of(n, block);
    within[n] = {static_cast<int>(lexicographic(x, sites.part.local)), index_of(sites.parity(x))};
  }
  for (int n = 0, blocks = below.sites().volume(); n < blocks; n++) {
    Coords x = coords_of(n, below.sites().part.local);
    const int start = site.chiralities * below.slot(x) * length_;
    for (int mu = 0; mu < 4; mu++) x[mu] *= block[mu];
    const int corner = static_cast<int>(lexicographic(x, sites.part.local));
    const int parity = index_of(sites.parity(x));
    std::array taken{0, 0};
    for (const auto& [distance, flip] : within)
      places[parity ^ flip][(corner + distance) / halves] = start + adjacent * taken[parity ^ flip]++;
  }
  for (int p = 0; p < halves; p++) places_[p] = to_device(context_.device, places[p]);
}

Pieces Aggregates::allocate(int count) const {
  Pieces pieces(count);
  for (Buffer& buffer : pieces) buffer = context_.device.allocate(sizeof(Number) * pieces_ * length_);
  return pieces;
}

Pieces Aggregates::gather(const Field& half, Parity parity) const {
  Pieces pieces = allocate(half.size());
  if (has_padding_)
    for (const Buffer& buffer : pieces) context_.device.zero(buffer.data(), buffer.size());
  move(true, half, pieces, parity);
  return pieces;
}

void Aggregates::scatter(Field& half, const Pieces& pieces, Parity parity) const { move(false, half, pieces, parity); }

void Aggregates::move(bool gathers, const Field& half, const Pieces& pieces, Parity parity) const {
  const Field cells = finer_.cells > 1 ? half.unfolded() : half;
  const std::size_t cell_offset =
      sizeof(Number) * length_ / 3 / finer_.cells; // as if its sites followed the last one's
  std::vector<MoveRow> rows(cells.size());
  for (int k = 0; k < cells.size(); k++)
    rows[k] = {cells.data(k), pieces[k / finer_.cells].data() + k % finer_.cells * cell_offset};
  MoveArgs args{places_[index_of(parity)].as<int>(), length_, finer_.site, half.format(), {}};
  const Buffer long_table = args.rows.fill(context_.device, rows);
  const std::string shape = ",site=" + std::to_string(finer_.site.numbers()) + ",length=" + std::to_string(length_);
  launch(context_,
         {.key = half.lattice().key(gathers ? "gather_blocks" : "scatter_blocks",
                                    name_of(half.format()) + shape + rows_key(cells.size())),
          .range = {finer_.slots * (finer_.is_lattice ? 1 : finer_.site.numbers()), cells.size()},
          .work = {Activity::blas, 0, static_cast<double>((half.vector_bytes() + pieces[0].size()) * half.size())}},
         gathers ? move_kernel<true>(finer_, half.format()) : move_kernel<false>(finer_, half.format()), args);
}

} // namespace quiver::mg
