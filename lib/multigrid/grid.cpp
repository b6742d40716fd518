#include "multigrid/grid.hpp"

#include "runtime/context.hpp"
#include "runtime/to_device.hpp"

#include <numeric>

namespace quiver::mg {
namespace {

constexpr int numbers_in_field_tile = warp_size * CoarseGrid::cell;

} // namespace

Sites Sites::coarsened(const Extents& block) const {
  Sites coarse = *this;
  for (int mu = 0; mu < 4; mu++)
    for (Extents* e : {&coarse.part.global, &coarse.part.local, &coarse.part.origin}) (*e)[mu] /= block[mu];
  return coarse;
}

std::vector<Parity> Sites::parities() const {
  return parity_count() == 2 ? std::vector{Parity::even, Parity::odd} : std::vector{Parity::even};
}

CoarseGrid::CoarseGrid(Context& context, const Sites& sites, int chiralities, int colours)
    : sites_(sites), chiralities_(chiralities), colours_(colours),
      slots_(round_up(sites.volume() / sites.parity_count(),
                      numbers_in_field_tile / std::gcd(numbers_in_field_tile, numbers()))),
      line_(Lattice::line(context, slots_ * numbers() / numbers_in_field_tile)) {}

int CoarseGrid::face_sites(int mu) const {
  return sites_.split[mu] ? sites_.volume() / sites_.part.local[mu] / sites_.parity_count() : 0;
}

int CoarseGrid::face_index(Coords x, int mu) const {
  Extents face = sites_.part.local;
  face[mu] = 1, x[mu] = 0;
  return static_cast<int>(lexicographic(x, face)) / sites_.parity_count();
}

Buffer CoarseGrid::neighbours(Parity to, const std::optional<HopPart>& part) const {
  const Extents& local = sites_.part.local;
  std::vector<int> table(std::size_t{8} * slots_, no_neighbour);
  for (int n = 0; n < sites_.volume(); n++) {
    const Coords x = coords_of(n, local);
    for (int number = 0; number < 8 && sites_.parity(x) == to; number++) {
      const Leg leg{number / 2, number % 2 == 0 ? -1 : 1};
      if (part && !part->holds(x, leg)) continue;
      Coords y = x;
      y[leg.mu] = (x[leg.mu] + leg.dir + local[leg.mu]) % local[leg.mu];
      const bool remote = sites_.split[leg.mu] && y[leg.mu] != x[leg.mu] + leg.dir;
      table[8 * sites_.index(x) + number] = remote ? in_halo(face_index(x, leg.mu)) : sites_.index(y);
    }
  }
  return to_device(context().device, table);
}

Buffer CoarseGrid::faces(Parity from) const {
  const Extents& local = sites_.part.local;
  std::vector<int> list;
  for (int number = 0; number < 8; number++) {
    const int mu = number / 2;
    for (int n = 0; n < sites_.volume() && sites_.split[mu]; n++) {
      const Coords x = coords_of(n, local);
      if (sites_.parity(x) == from && x[mu] == (number % 2 == 0 ? 0 : local[mu] - 1)) list.push_back(sites_.index(x));
    }
  }
  return to_device(context().device, list);
}

} // namespace quiver::mg
