// Moebius quarks, split by 4-d parity. With H as in domain_wall.hpp, and b and c diagonal in s,
//
//   M = M5 - kappa_b D B,  B = b + c H,  M5 = 1 + (kappa_b / kappa_c) H
//   kappa_b = 1 / (2 (b (4 + m5) + 1)),  kappa_c = 1 / (2 (c (4 + m5) - 1))
//
// The even-odd forms are those of dirac_operator.hpp, with M5 for A and kappa_b D B for kappa D. b = 1 and c = 0 give
// the M of domain_wall.hpp. The cells of a site are its slices s.
#pragma once

#include "dirac/domain_wall.hpp"

#include <complex>
#include <memory>

namespace quiver {

// The exact one-flavour operator (Chen and Chiu, arXiv:1403.1683; Jung et al., arXiv:1706.05843). On one chirality M5
// gains +-2 kappa_b shift [K(m3) - K(m2)] B(m1), with K = (1 - H) B^-1 at those masses. That has one column.
struct OneFlavour {
  double shift = 0;
  bool positive = false; // the chirality, and the sign
  double m1 = 0, m2 = 0, m3 = 0;
};

struct MobiusSettings {
  DomainWallSettings wall;
  // One value for all slices, or one for each.
  std::vector<std::complex<double>> b = {1.0};
  std::vector<std::complex<double>> c = {0.0};
  OneFlavour one_flavour = {}; // needs the same b and c on all slices

  [[nodiscard]] std::complex<double> b_of(int s) const { return b.at(b.size() == 1 ? 0 : s); }
  [[nodiscard]] std::complex<double> c_of(int s) const { return c.at(c.size() == 1 ? 0 : s); }
  [[nodiscard]] std::complex<double> kappa_b(int s) const { return 0.5 / (b_of(s) * (4 + wall.m5) + 1.0); }
};

// Borrows the links, which have 18, 12 or 8 numbers. Throws if M5 is singular or a coefficient is not finite.
class Mobius final : public DiracOperator {
public:
  Mobius(const FermionLinks& links, const MobiusSettings& settings);

  [[nodiscard]] const Lattice& lattice() const override { return hopping_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return {12, parities, settings_.wall.slices}; }
  [[nodiscard]] const MobiusSettings& settings() const { return settings_; }

  // D alone
  void hop(Field& out, const Field& in, Parity to, Dagger dagger) const override;
  Products full(Field& out, const Field& in, const Apply& how) const override;
  Products reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  HermitianProduct begin_normal(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  void reduce_source(Field& reduced, const Field& b, EvenOdd form) const override;
  void complete_solution(Field& x, const Field& b, EvenOdd form) const override;

private:
  struct Matrices;

  [[nodiscard]] bool is_adjoint(Dagger dagger) const { return dagger != settings_.wall.dagger; }
  [[nodiscard]] double scale() const;
  [[nodiscard]] bool fuses(const Field& in) const { return settings_.one_flavour.shift == 0 && fuses_slices(in); }
  // Queues out = a on_hop D in + b on_x x. A null matrix stands for 1.
  Products start(Field& out, const Field& in, Parity to, const FifthMatrix* on_hop, const FifthMatrix* on_x,
                 Epilogue epilogue, const Apply& how) const;
  Products start_fused(Field& out, const Field& in, Parity to, const FifthMatrix* on_hop, const FifthMatrix* on_x,
                       Epilogue epilogue, Apply how) const;
  // The two hops of M_pc.
  [[nodiscard]] Field begin_reduced(const Field& in, EvenOdd form, const Apply& how) const;
  Products end_reduced(Field& out, const Field& between, const Field& in, EvenOdd form, const Apply& how,
                       OnDevice accumulate) const;

  Wilson hopping_;
  MobiusSettings settings_;
  std::shared_ptr<const Matrices> matrices_;
};

} // namespace quiver
