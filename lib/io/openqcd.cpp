// An exported openQCD configuration, little-endian: the extents t, x, y, z and the plaquette, then the odd sites with z
// fastest, then y, x, t. Each holds U_mu(x) and U_mu(x - mu) for mu = t, x, y, z, in 64 bits.
//
// The stored plaquette is the sum of Re tr U_p divided by 6V. That holds with open boundaries too, where the plaquettes
// across the boundary are zero, so it is always three times ours.
#include "io/bytes.hpp"
#include "io/formats.hpp"

#include <algorithm>
#include <cmath>

namespace quiver {
namespace {

constexpr int openqcd_header_bytes = 24;
constexpr int plaquette_at = 16;
constexpr std::array<int, 4> direction_order{3, 0, 1, 2};
constexpr int link_bytes = reals_per_link * sizeof(double);

// Extents or an origin as the file has them, fastest first. Every second z is left out.
constexpr std::array<int, 4> in_file_order(const std::array<int, 4>& e) { return {e[2] / 2, e[1], e[0], e[3]}; }

// The local odd site at this place in the file. Origins are even, so local and global parity agree.
constexpr Coords odd_site(std::int64_t index, const Extents& local) {
  const auto [half_z, y, x, t] = coords_of(index, in_file_order(local));
  return {x, y, 2 * half_z + (x + y + t + 1) % 2, t};
}

// A backward link of a site on the lower face belongs to the rank below. It waits in the slot of the upper face's link,
// which is the one that the rank above holds for us, and here all move down one rank.
void pass_face_down(std::span<double> links, int mu, const Extents& local, const Communicator& comm) {
  Extents face = local;
  face[mu] = 1;
  std::vector<double*> slots;
  std::vector<double> out;
  for (std::int64_t i = 0; i < volume_of(face); i++) {
    Coords x = coords_of(i, face);
    x[mu] = local[mu] - 1;
    if (parity_of(x) == Parity::odd) continue;
    slots.push_back(&links[(4 * lexicographic(x, local) + mu) * reals_per_link]);
    out.insert(out.end(), slots.back(), slots.back() + reals_per_link);
  }
  std::vector<double> in(out.size());
  comm.shift(std::as_writable_bytes(std::span(in)), std::as_bytes(std::span(out)), mu, -1);
  for (std::size_t i = 0; i < slots.size(); i++) std::copy_n(&in[i * reals_per_link], reals_per_link, slots[i]);
}

} // namespace

std::optional<GaugeHeader> read_openqcd_header(const InputFile& file) {
  const std::string head = file.read_up_to(openqcd_header_bytes, 0);
  if (head.size() < openqcd_header_bytes) return std::nullopt;
  GaugeHeader header;
  header.byte_order = std::endian::little;
  for (int i = 0; i < 4; i++) header.extents[direction_order[i]] = load_number<int>(&head[4 * i], header.byte_order);
  const double plaquette = load_number<double>(&head[plaquette_at], header.byte_order) / 3;
  const bool plausible = std::ranges::all_of(header.extents, [](int e) { return e >= 1 && e <= max_extent; }) &&
                         std::abs(plaquette) <= 1 + observable_rounding(64);
  if (!plausible) return std::nullopt;

  header.path = file.path();
  header.format = GaugeFormat::openqcd;
  header.plaquette = {plaquette, observable_rounding(64)};
  header.data_offset = openqcd_header_bytes;
  check_data_size(header, file.size() - openqcd_header_bytes);
  return header;
}

void read_openqcd_links(std::span<double> links, const GaugeHeader& header, const Communicator& comm) {
  const Subvolume part = comm.split(header.extents);
  const SiteArray array{header.data_offset,
                        8 * link_bytes,
                        {in_file_order(part.global), in_file_order(part.local), in_file_order(part.origin)}};
  read_sites(header.path, array, comm, [&](std::span<const std::byte> stored, std::int64_t index) {
    const auto take = [&](const Coords& x, int mu) {
      widen(links.subspan((4 * lexicographic(x, part.local) + mu) * reals_per_link, reals_per_link), stored.data(),
            header.bits, header.byte_order);
      stored = stored.subspan(link_bytes);
    };
    while (!stored.empty()) {
      const Coords x = odd_site(index++, part.local);
      for (const int mu : direction_order) {
        Coords below = x;
        below[mu] = (x[mu] + part.local[mu] - 1) % part.local[mu];
        take(x, mu);
        take(below, mu);
      }
    }
  });
  for (int mu = 0; mu < 4; mu++)
    if (comm.grid()[mu] > 1) pass_face_down(links, mu, part.local, comm);
}

} // namespace quiver
