// The four-dimensional quarks of a Moebius action, which live on its two walls. With D_W = 4 + m5 - D / 2,
//
//   source     2 kappa_b (1 - c D_W) chi,  where chi(0) = P_+ eta, chi(Ls - 1) = P_- eta, and the other slices are zero
//   solution   P_- psi(0) + P_+ psi(Ls - 1)
//
// The factor 2 kappa_b turns the textbook operator (b D_W + 1) + (c D_W - 1) H into the library's M.
#pragma once

#include "dirac/mobius.hpp"

namespace quiver {

// Borrows the links. Fields have both parities, and calls are collective.
class Walls {
public:
  Walls(const FermionLinks& links, MobiusSettings settings);

  [[nodiscard]] Field source_for(const Field& eta) const;
  [[nodiscard]] Field solution_of(const Field& psi) const;

private:
  MobiusSettings settings_;
  Wilson unit_hop_; // M = 1 - D
};

} // namespace quiver
