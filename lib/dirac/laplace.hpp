// The gauge Laplacian on one colour vector a site, in d = 3 or 4 directions: M = 1 - kappa S, which is Hermitian, with
//
//   S psi(x) = sum over mu < d of U_mu(x) psi(x + mu) + U_mu(x - mu)^dagger psi(x - mu)
//
// The covariant Laplacian is S - 2 d.
#pragma once

#include "dirac/schur.hpp"

namespace quiver {

struct LaplaceSettings {
  double kappa;
  int directions = 4;
};

// Borrows the links, which have 18, 12 or 8 numbers. The two even-odd forms of a parity are the same.
class Laplace final : public SchurOperator {
public:
  Laplace(const FermionLinks& links, const LaplaceSettings& settings);

  [[nodiscard]] const Lattice& lattice() const override { return links_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return Shape::staggered(parities); }
  [[nodiscard]] double kappa() const override { return settings_.kappa; }

  // The hop is S.
  Products start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how = {}) const override;

private:
  const FermionLinks& links_;
  LaplaceSettings settings_;
};

} // namespace quiver
