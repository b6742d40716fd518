// Staggered, asqtad and HISQ quarks: M = 2m - D, with D as in staggered_hop.hpp and D^dagger = -D.
//
//   M_pc = 4m^2 - D_pq D_qp, Hermitian and positive      source  2m b_p + D_pq b_q
//   other half  x_q = (b_q + D_qp x_p) / 2m
//
// There is one even-odd form for each parity.
#pragma once

#include "dirac/dirac_operator.hpp"
#include "dirac/stencil.hpp"

namespace quiver {

struct StaggeredSettings {
  double mass;
  const FermionLinks* long_links = nullptr; // with a reach of 3
  Dagger dagger = Dagger::no;               // yes: this is the action whose M is the adjoint, 2m + D
};

// Borrows the links. With long links the others have 18 numbers; the long links, or plain ones, have 18, 13 or 9.
class Staggered final : public DiracOperator {
public:
  Staggered(const FermionLinks& links, const StaggeredSettings& settings);

  [[nodiscard]] double mass() const { return settings_.mass; }
  [[nodiscard]] const Lattice& lattice() const override { return links_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return Shape::staggered(parities); }
  [[nodiscard]] bool reduced_is_hermitian() const override { return true; }
  // D has a norm of 4 on unit links, and 14 / 3 with the Naik term.
  [[nodiscard]] std::optional<Interval> reduced_spectrum() const override {
    return Interval{4 * (mass() * mass()), 4 * (mass() * mass()) + 20};
  }

  // D
  void hop(Field& out, const Field& in, Parity to, Dagger dagger) const override;
  Products full(Field& out, const Field& in, const Apply& how) const override;
  Products reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  HermitianProduct begin_hermitian(Field& out, const Field& in, EvenOdd form, const Live& live) const override;
  void reduce_source(Field& reduced, const Field& b, EvenOdd form) const override;
  void complete_solution(Field& x, const Field& b, EvenOdd form) const override;

private:
  Products start(Field& out, const Field& in, Parity to, const Epilogue& epilogue, Apply how) const;

  const FermionLinks& links_;
  StaggeredSettings settings_;
};

} // namespace quiver
