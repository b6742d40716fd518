// Clover quarks with a twist on one parity p, for Hasenbusch's splitting of the determinant. With K the clover M_pc,
//
//   asymmetric  A_p = C + i mu gamma_5              M_pc = K + i mu gamma_5
//   symmetric   A_p = C + i (mu / 4) gamma_5 C^2    M_pc = K + i (mu / 2) gamma_5 C
//
// The symmetric pair is QUDA's, and that M_pc is not the reduced form of that M. The hop, the source and the other
// parity are those of plain clover quarks.
#pragma once

#include "dirac/wilson.hpp"

namespace quiver {

struct HasenbuschSettings {
  WilsonSettings clover; // with a clover term and no twist
  double mu;
  EvenOdd form; // M depends on it too
};

// Borrows the links and the clover field.
class Hasenbusch final : public DiracOperator {
public:
  Hasenbusch(const FermionLinks& links, const HasenbuschSettings& settings);

  [[nodiscard]] const Lattice& lattice() const override { return clover_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return Shape::wilson(parities); }
  [[nodiscard]] const Wilson& untwisted() const { return clover_; }

  void hop(Field& out, const Field& in, Parity to, Dagger dagger) const override;
  Products full(Field& out, const Field& in, const Apply& how) const override;
  Products reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  HermitianProduct begin_normal(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  void reduce_source(Field& reduced, const Field& b, EvenOdd form) const override;
  void complete_solution(Field& x, const Field& b, EvenOdd form) const override;

private:
  // out += i mu gamma_5 C^power in
  void add_term(Field& out, Field in, Parity parity, double mu, int power, const Apply& how) const;

  Wilson clover_;
  Wilson asymmetric_; // has the asymmetric M_pc
  HasenbuschSettings settings_;
};

} // namespace quiver
