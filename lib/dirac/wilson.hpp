// Wilson and clover quarks, with or without a twisted mass: M = A - kappa D, with D as in wilson_hop.hpp and
//
//   A = C + i twist gamma_5,  where C is 1 or the clover term
#pragma once

#include "dirac/coarsenable.hpp"
#include "dirac/site_term.hpp"

namespace quiver {

struct WilsonSettings {
  double kappa;
  const CloverField* clover = nullptr;
  double clover_shift = 0;    // added to A, but not to its inverse
  Dagger dagger = Dagger::no; // yes: this is the action whose M is the adjoint
  double twist = 0;           // 2 kappa mu
  double twist_shift = 0;     // 2 kappa tm_rho: added to the twist in the A_p of the asymmetric M_pc, and nowhere else
};

// Throws if there is a clover term, and it is for another lattice.
void require_same_lattice(const CloverField* clover, const FermionLinks& links);

// Borrows the links, which have 18, 12 or 8 numbers, and the clover field.
class Wilson final : public CoarsenableSchur {
public:
  Wilson(const FermionLinks& links, const WilsonSettings& settings);

  [[nodiscard]] const Lattice& lattice() const override { return links_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return Shape::wilson(parities); }
  [[nodiscard]] double kappa() const override { return settings_.kappa; }

  Products start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how = {}) const override;
  void apply_site_term(Field& out, const Field& in, CloverPart part, Parity parity, const Live& live = {},
                       Dagger dagger = Dagger::no) const override;
  // As start(), on each cell of fields that have several.
  Products start_on_cells(Field& out, const Field& in, Parity to, const Epilogue& epilogue, const Apply& how) const;

  [[nodiscard]] int chiralities() const override { return 2; }
  [[nodiscard]] Variant variant() const override { return {settings_.dagger, settings_.twist, settings_.twist_shift}; }
  [[nodiscard]] std::unique_ptr<Coarsenable> with(const Variant& variant) const override;

  [[nodiscard]] Stencil stencil(Format format) const;
  [[nodiscard]] const FermionLinks& links() const { return links_; }
  [[nodiscard]] const WilsonSettings& settings() const { return settings_; }
  // Has D^dagger and the opposite twist, though settings().twist stays as it is.
  [[nodiscard]] Wilson adjoint() const;

private:
  [[nodiscard]] bool has_site_term() const override { return settings_.clover != nullptr || settings_.twist != 0; }
  Products start_asymmetric(Field& out, const Field& in, Parity to, const Epilogue& epilogue,
                            const Apply& how) const override;
  [[nodiscard]] SiteTerm site_term(CloverPart part, Format format, Parity parity, Dagger dagger) const;

  const FermionLinks& links_;
  WilsonSettings settings_;
};

} // namespace quiver
