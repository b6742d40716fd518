// The non-degenerate twisted doublet: M = A - kappa D on two flavours, which are the two cells of a site, with
//
//   A = C + i twist gamma_5 tau_3 - splitting tau_1,  where C is 1 or the clover term
//
// Flavour 0 has the positive twist.
#pragma once

#include "dirac/cells.hpp"
#include "dirac/wilson.hpp"

namespace quiver {

struct DoubletSettings {
  double kappa;
  double twist;     // 2 kappa mu
  double splitting; // 2 kappa epsilon
  const CloverField* clover = nullptr;
  double clover_shift = 0;    // added to A, but not to its inverse
  Dagger dagger = Dagger::no; // yes: this is the action whose M is the adjoint
};

// Borrows the links, which have 18, 12 or 8 numbers, and the clover field.
class Doublet final : public SchurOperator {
public:
  Doublet(const FermionLinks& links, const DoubletSettings& settings);

  [[nodiscard]] const Lattice& lattice() const override { return hopping_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return {12, parities, 2}; }
  [[nodiscard]] double kappa() const override { return settings_.kappa; }

  Products start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how = {}) const override;
  void apply_site_term(Field& out, const Field& in, CloverPart part, Parity parity, const Live& live = {},
                       Dagger dagger = Dagger::no) const override;

private:
  [[nodiscard]] bool has_site_term() const override { return true; }
  [[nodiscard]] bool ends_with_one_hop() const override { return false; }
  // The Blend of A in or A^-1 in.
  void combine(Field& out, const Field& in, CloverPart part, Parity parity, Blend with, const Apply& how) const;

  Wilson hopping_;
  DoubletSettings settings_;
};

} // namespace quiver
