// Link smearing for staggered quarks, on a caller's arrays. The links are taken as they are, with any phases and
// boundary signs.
#pragma once

#include "gauge/smearing.hpp"

namespace quiver {

// Any may be null, or the input itself.
struct SmearedArrays {
  void* fat = nullptr;
  void* three_links = nullptr;
  void* unitarised = nullptr;
};

// Collective.
void smear_arrays(const SmearedArrays& out, const void* array, const Lattice& lattice, const LinkLayout& layout,
                  const PathWeights& weights);

} // namespace quiver
