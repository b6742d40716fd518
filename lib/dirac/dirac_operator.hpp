// A discretisation of the Dirac operator: M = A - kappa D, where A acts within a site and D joins the two parities.
// With p the parity that is kept and q the other,
//
//   asymmetric  M_pc = A_p - kappa^2 D_pq A_q^-1 D_qp        source  b_p + kappa D_pq A_q^-1 b_q
//   symmetric   both of those multiplied by A_p^-1
//   other half  x_q = A_q^-1 (b_q + kappa D_qp x_p)
#pragma once

#include "core/interval.hpp"
#include "dirac/linear_operator.hpp"

namespace quiver {

struct EvenOdd {
  Parity parity = Parity::even;
  bool symmetric = true;
};

// Every member that takes fields is collective, and works in their format.
class DiracOperator {
public:
  virtual ~DiracOperator() = default;

  [[nodiscard]] virtual const Lattice& lattice() const = 0;
  [[nodiscard]] virtual Shape shape(int parities) const = 0;
  // Then CG runs on M_pc itself.
  [[nodiscard]] virtual bool reduced_is_hermitian() const { return false; }
  // About where its eigenvalues then lie, if the quark mass tells. They are those of M^dagger M too.
  [[nodiscard]] virtual std::optional<Interval> reduced_spectrum() const { return {}; }

  // The hop onto one parity, as dslashQuda defines it for this action.
  virtual void hop(Field& out, const Field& in, Parity to, Dagger dagger) const = 0;
  // M, on fields of both parities.
  virtual Products full(Field& out, const Field& in, const Apply& how) const = 0;
  // M_pc, on fields of one parity. With how.dagger, its true adjoint.
  virtual Products reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const = 0;
  // Those of LinearOperator, for M_pc. An action overrides them if it knows <in, out> before its last kernel.
  [[nodiscard]] virtual HermitianProduct begin_normal(Field& out, const Field& in, EvenOdd form,
                                                      const Apply& how) const;
  [[nodiscard]] virtual HermitianProduct begin_hermitian(Field& out, const Field& in, EvenOdd form,
                                                         const Live& live) const;
  // The source of the reduced system, from a source on both parities.
  virtual void reduce_source(Field& reduced, const Field& b, EvenOdd form) const = 0;
  // Fills the other parity of x.
  virtual void complete_solution(Field& x, const Field& b, EvenOdd form) const = 0;
};

// These borrow their action.

class FullOperator final : public LinearOperator {
public:
  explicit FullOperator(const DiracOperator& action) : action_(action) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override {
    return action_.full(out, in, how);
  }

private:
  const DiracOperator& action_;
};

class ReducedOperator final : public LinearOperator {
public:
  ReducedOperator(const DiracOperator& action, EvenOdd form) : action_(action), form_(form) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override {
    return action_.reduced(out, in, form_, how);
  }
  HermitianProduct begin_normal(Field& out, const Field& in, const Apply& how) const override {
    return action_.begin_normal(out, in, form_, how);
  }
  HermitianProduct begin_hermitian(Field& out, const Field& in, const Live& live) const override {
    return action_.begin_hermitian(out, in, form_, live);
  }

private:
  const DiracOperator& action_;
  EvenOdd form_;
};

} // namespace quiver
