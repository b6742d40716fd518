// Sorts one parity of a vector into pieces: one for each chirality of each block, in the order of a coarse vector.
#pragma once

#include "multigrid/grid.hpp"

namespace quiver::mg {

// One buffer of Numbers for each vector.
using Pieces = std::vector<Buffer>;

// How the vectors of the level that is coarsened lie in memory.
struct Finer {
  Sites sites;
  SiteShape site;
  int slots; // of one parity
  bool is_lattice;
  int cells = 1; // of a site. A piece holds them all

  Finer(const Lattice& lattice, SiteShape of_site, int cells_in_site = 1)
      : sites(lattice.geometry()), site(of_site), slots(lattice.half_volume()), is_lattice(true), cells(cells_in_site) {
  }
  explicit Finer(const CoarseGrid& grid)
      : sites(grid.sites()), site(grid.padded_site()), slots(grid.slots()), is_lattice(false) {}
};

class Aggregates {
public:
  // Throws if the lattice holds neither spinors nor colour vectors.
  Aggregates(const Finer& finer, const Extents& block, const CoarseGrid& below);

  [[nodiscard]] int pieces() const { return pieces_; }
  // The numbers in a piece, padded with zeros to whole tiles.
  [[nodiscard]] int length() const { return length_; }
  [[nodiscard]] std::size_t bytes() const { return places_[0].size() + places_[1].size(); }

  [[nodiscard]] Pieces allocate(int count) const;
  // Vectors on the lattice are in half or single precision.
  [[nodiscard]] Pieces gather(const Field& half, Parity parity) const;
  void scatter(Field& half, const Pieces& pieces, Parity parity) const;

private:
  void move(bool gathers, const Field& half, const Pieces& pieces, Parity parity) const;

  Context& context_;
  Finer finer_;
  int pieces_;
  int length_;
  bool has_padding_;
  std::array<Buffer, 2> places_; // where each slot's first chirality starts; -1 for padding
};

} // namespace quiver::mg
