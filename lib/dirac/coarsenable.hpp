// What multigrid needs of an operator. It has the form M = X (1 - G), where X acts within a site and G hops to the
// eight nearest neighbours, and its symmetric even-odd form is 1 - G G. Apart from a twist, M^dagger = gamma_5 M
// gamma_5.
#pragma once

#include "dirac/schur.hpp"

#include <memory>

namespace quiver {

// out = a (operator) in + b x
struct Combination {
  double a = 1;
  const Field* x = nullptr;
  double b = 1;
};

// Members that take fields are collective, and work in half or single precision. Fields hold one parity unless they are
// called whole.
class Coarsenable {
public:
  // What tells apart the operators that one hierarchy serves.
  struct Variant {
    Dagger dagger = Dagger::no; // yes: M is the adjoint of what the other members describe
    double twist = 0;           // X holds i twist gamma_5
    double twist_shift = 0;     // added to it on the kept parity of the asymmetric even-odd form, and nowhere else
  };

  virtual ~Coarsenable() = default;

  // The same operator, as solvers see it.
  [[nodiscard]] virtual const DiracOperator& dirac() const = 0;
  // The eigenspaces of gamma_5, which coarsening keeps apart: 2, or 1 if M is Hermitian and gamma_5 is 1.
  [[nodiscard]] virtual int chiralities() const = 0;
  [[nodiscard]] virtual Variant variant() const = 0;
  // It borrows what this one borrows. An operator whose own twist is 0 is never asked for another.
  [[nodiscard]] virtual std::unique_ptr<Coarsenable> with(const Variant& variant) const = 0;

  // G
  virtual void divided_hop(Field& out, const Field& in, Parity to, const Combination& combination) const = 0;
  // X or its inverse. The fields may be the same.
  virtual void times_site_term(Field& out, const Field& in, Parity parity, CloverPart which) const = 0;
  // One parity of a part of M on a whole vector, for a variant without twist. X belongs to the part inside the blocks.
  virtual void apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const = 0;
};

// Null if the operator cannot be coarsened.
inline const Coarsenable* as_coarsenable(const DiracOperator& action) {
  return dynamic_cast<const Coarsenable*>(&action);
}

// M = A - kappa D, whose `start` takes an Epilogue::part. X is A, and G is kappa A^-1 D.
class CoarsenableSchur : public SchurOperator, public Coarsenable {
public:
  [[nodiscard]] const DiracOperator& dirac() const final { return *this; }
  void divided_hop(Field& out, const Field& in, Parity to, const Combination& combination) const final;
  void times_site_term(Field& out, const Field& in, Parity parity, CloverPart which) const final;
  void apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const final;
};

} // namespace quiver
