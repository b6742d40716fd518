// Domain-wall quarks, split by the parity of x + y + z + t + s:
//
//   M = 1 - kappa_5 (D + 2 H),  kappa_5 = 1 / (2 (5 + m5))
//   H psi(s) = P_- psi(s + 1) + P_+ psi(s - 1),  times -mass across the wall,  P_+- = (1 +- gamma_5) / 2
//
// The cells of a site are its slices s. In a field of one parity, the odd slices lie on the other 4-d parity.
// The same M split by 4-d parity is in mobius.hpp.
#pragma once

#include "dirac/fifth_matrix.hpp"
#include "dirac/wilson.hpp"

namespace quiver {

inline constexpr int most_slices = 64;

struct DomainWallSettings {
  double mass;
  double m5;                  // minus the height of the wall
  int slices;                 // Ls: 2 to most_slices
  Dagger dagger = Dagger::no; // yes: this is the action whose M is the adjoint

  [[nodiscard]] double kappa5() const { return 0.5 / (5 + m5); }
  // Throws if a value is out of range.
  void check() const;
};

// Borrows the links, which have 18, 12 or 8 numbers. Ls must be even. The two even-odd forms of a parity are the same.
class DomainWall final : public SchurOperator {
public:
  DomainWall(const FermionLinks& links, const DomainWallSettings& settings);

  [[nodiscard]] const Lattice& lattice() const override { return hopping_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return {12, parities, settings_.slices}; }
  [[nodiscard]] double kappa() const override { return settings_.kappa5(); }

  // The hop is D + 2 H.
  Products start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how = {}) const override;

private:
  [[nodiscard]] bool ends_with_one_hop() const override { return false; }

  Wilson hopping_;
  DomainWallSettings settings_;
  FifthMatrix twice_h_;
  FifthMatrix twice_h_adjoint_;
};

} // namespace quiver
