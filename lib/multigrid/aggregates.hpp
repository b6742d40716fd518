// Sorts one parity of a vector into pieces: one for each chirality of each block, in the order of a coarse vector.
#pragma once

#include "multigrid/grid.hpp"

namespace quiver::mg {

// One buffer of Numbers for each vector.
using Pieces = std::vector<Buffer>;

class Aggregates {
public:
  // `above` is the grid of the vectors, or null if they are spinors.
  Aggregates(const Sites& sites, const CoarseGrid* above, const Extents& block, const CoarseGrid& below);

  [[nodiscard]] int pieces() const { return pieces_; }
  // The numbers in a piece, padded with zeros to whole tiles.
  [[nodiscard]] int length() const { return length_; }

  [[nodiscard]] Pieces allocate(int count) const;
  // Spinors are in half or single precision.
  [[nodiscard]] Pieces gather(const Field& half, Parity parity) const;
  void scatter(Field& half, const Pieces& pieces, Parity parity) const;

private:
  void move(bool gathers, const Field& half, const Pieces& pieces, Parity parity) const;

  Context& context_;
  bool spinors_;
  int chiral_numbers_; // in a site
  int slots_;          // of one parity
  int pieces_;
  int length_;
  bool has_padding_;
  std::array<Buffer, 2> places_; // where each slot's first chirality starts; -1 for padding
};

} // namespace quiver::mg
