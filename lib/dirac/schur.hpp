// The even-odd algebra of dirac_operator.hpp, for any M = A - kappa D. An action that derives from this supplies its
// hop and its site term A, which need not be Hermitian.
#pragma once

#include "dirac/dirac_operator.hpp"
#include "dirac/stencil.hpp"
#include "fields/clover_field.hpp"

namespace quiver {

class SchurOperator : public DiracOperator {
public:
  // A^-1 D, with both factors daggered if asked.
  void hop(Field& out, const Field& in, Parity to, Dagger dagger) const override;
  Products full(Field& out, const Field& in, const Apply& how) const override;
  Products reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  HermitianProduct begin_normal(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  void reduce_source(Field& reduced, const Field& b, EvenOdd form) const override;
  void complete_solution(Field& x, const Field& b, EvenOdd form) const override;

  [[nodiscard]] virtual double kappa() const = 0;
  // Queues a hop with any epilogue, whose site term this call supplies: A^-1 for a step on the hop, A for a step on x,
  // and the adjoint of that A^-1 for a second output. how.dagger turns both D and A. An empty epilogue gives D alone.
  virtual Products start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how = {}) const = 0;
  // out = A in or A^-1 in, on one parity. The fields may be the same.
  virtual void apply_site_term(Field& out, const Field& in, CloverPart part, Parity parity, const Live& live = {},
                               Dagger dagger = Dagger::no) const;

protected:
  // False if A = 1.
  [[nodiscard]] virtual bool has_site_term() const { return false; }
  // False if start() ends with something other than one hop. It is then not asked for sums, to accumulate, or for a
  // second output.
  [[nodiscard]] virtual bool ends_with_one_hop() const { return true; }
  // The last hop of the asymmetric M_pc, for an action whose A differs there.
  virtual Products start_asymmetric(Field& out, const Field& in, Parity to, const Epilogue& epilogue,
                                    const Apply& how) const {
    return start(out, in, to, epilogue, how);
  }

private:
  // Queues the first hop of the reduced operator, and returns the epilogue of the second.
  Epilogue begin_reduced(Field& between, Field& spare, const Field& in, EvenOdd form, const Apply& how,
                         bool spare_is_ready) const;
  Products end_reduced(Field& out, const Field& between, EvenOdd form, const Epilogue& epilogue,
                       const Apply& how) const;
};

} // namespace quiver
