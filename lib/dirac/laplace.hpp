// The gauge Laplacian on one colour vector a site, in d = 3 or 4 directions: M = 1 - kappa S, which is Hermitian, with
//
//   S psi(x) = sum over mu < d of U_mu(x) psi(x + mu) + U_mu(x - mu)^dagger psi(x - mu)
//
// The covariant Laplacian is S - 2 d.
#pragma once

#include "dirac/coarsenable.hpp"

namespace quiver {

struct LaplaceSettings {
  double kappa;
  int directions = 4;
};

// Borrows the links, which have 18, 12 or 8 numbers. The two even-odd forms of a parity are the same.
class Laplace final : public CoarsenableSchur {
public:
  Laplace(const FermionLinks& links, const LaplaceSettings& settings);

  [[nodiscard]] const Lattice& lattice() const override { return links_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return Shape::staggered(parities); }
  [[nodiscard]] double kappa() const override { return settings_.kappa; }

  // The hop is S.
  Products start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how = {}) const override;

  [[nodiscard]] int chiralities() const override { return 1; }
  [[nodiscard]] Variant variant() const override { return {}; }
  // M is its own adjoint.
  [[nodiscard]] std::unique_ptr<Coarsenable> with(const Variant& /*variant*/) const override {
    return std::make_unique<Laplace>(links_, settings_);
  }

private:
  const FermionLinks& links_;
  LaplaceSettings settings_;
};

} // namespace quiver
