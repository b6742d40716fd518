#include "reference/random.hpp"

namespace quiver::reference {
namespace {

// Keeps fields of different kinds independent when they are given the same seed.
enum class Kind { links, noise, rotation, spinor, clover };

// SplitMix64 (Steele, Lea and Flood, 2014), started from a hash of the key.
class SiteRandom {
public:
  SiteRandom(std::uint64_t seed, Kind kind, const Lattice& lattice, Index site) : state_(seed) {
    state_ = bits() + static_cast<std::uint64_t>(kind);
    state_ = bits() + lattice.lexicographic(lattice.coords(site));
    state_ = bits();
  }

  double real() { return static_cast<double>(bits() >> 11) * 0x1p-52 - 1; }
  Complex complex() { return {real(), real()}; }

  ColourMatrix matrix() {
    ColourMatrix m;
    for (Complex& entry : m.entries) entry = complex();
    return m;
  }

private:
  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

// Calls draw(site, random) for the sites from `first` to `end`.
template <class Draw>
void for_sites(const Lattice& lattice, Index first, Index end, std::uint64_t seed, Kind kind, const Draw& draw) {
#pragma omp parallel for
  for (Index site = first; site < end; site++) {
    SiteRandom random(seed, kind, lattice, site);
    draw(site, random);
  }
}

} // namespace

Links random_links(const Lattice& lattice, std::uint64_t seed, double disorder) {
  Links links(lattice);
  for_sites(lattice, 0, lattice.volume(), seed, Kind::links, [&](Index site, SiteRandom& random) {
    for (int mu = 0; mu < 4; mu++)
      links.values[4 * site + mu] =
          special_unitary((1 - disorder) * ColourMatrix::identity() + disorder * random.matrix());
  });
  return links;
}

Links with_noise(Links links, std::uint64_t seed, double size) {
  for_sites(links.lattice, 0, links.lattice.volume(), seed, Kind::noise, [&](Index site, SiteRandom& random) {
    for (Index k = 4 * site; k < 4 * site + 4; k++) links.values[k] = links.values[k] + size * random.matrix();
  });
  return links;
}

Rotation random_rotation(const Lattice& lattice, std::uint64_t seed) {
  Rotation g(lattice.volume());
  for_sites(lattice, 0, lattice.volume(), seed, Kind::rotation,
            [&](Index site, SiteRandom& random) { g[site] = special_unitary(random.matrix()); });
  return g;
}

Spinor random_spinor(const Lattice& lattice, std::uint64_t seed, Sites sites, int spins, int slices) {
  Spinor psi(lattice, sites, spins, slices);
  for_sites(lattice, psi.first_site(), psi.end_site(), seed, Kind::spinor, [&](Index site, SiteRandom& random) {
    for (int s = 0; s < slices; s++)
      for (int k = 0; k < psi.per_site(); k++) psi.at(site, 0, s)[k] = random.complex();
  });
  return psi;
}

Clover random_clover(const Lattice& lattice, std::uint64_t seed, double size, double diagonal) {
  Clover clover(lattice);
  for_sites(lattice, 0, lattice.volume(), seed, Kind::clover, [&](Index site, SiteRandom& random) {
    for (int k = 0; k < 72; k++) clover.values[72 * site + k] = size * random.real() + (k % 36 < 6 ? diagonal : 0);
  });
  return clover;
}

} // namespace quiver::reference
