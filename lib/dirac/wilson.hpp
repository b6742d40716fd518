// Wilson and clover quarks: M = A - kappa D, with A = 1 or the clover term, and D as in wilson_hop.hpp.
#pragma once

#include "dirac/action.hpp"
#include "dirac/stencil.hpp"
#include "fields/clover_field.hpp"

namespace quiver {

struct WilsonSettings {
  double kappa;
  const CloverField* clover = nullptr;
  double clover_shift = 0;    // added to A, but not to its inverse
  Dagger dagger = Dagger::no; // yes: this is the action whose M is the adjoint
};

// Borrows the links, which have 18, 12 or 8 numbers, and the clover field.
class Wilson final : public Action {
public:
  Wilson(const Links& links, const WilsonSettings& settings);

  [[nodiscard]] const Lattice& lattice() const override { return links_.lattice(); }
  [[nodiscard]] Shape shape(int parities) const override { return Shape::wilson(parities); }

  // A^-1 D
  void hop(Field& out, const Field& in, Parity to, Dagger dagger) const override;
  Products full(Field& out, const Field& in, const Apply& how) const override;
  Products reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  Scalars reduced_normal(Field& out, const Field& in, EvenOdd form, const Apply& how) const override;
  void reduce_source(Field& reduced, const Field& b, EvenOdd form) const override;
  void complete_solution(Field& x, const Field& b, EvenOdd form) const override;

  // out = A in or A^-1 in, on one parity. The fields may be the same.
  void apply_site_term(Field& out, const Field& in, CloverPart part, Parity parity, const Live& live = {}) const;

  // Queues a hop with any epilogue, whose clover data this call supplies.
  void start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how = {}) const;
  [[nodiscard]] const WilsonSettings& settings() const { return settings_; }
  [[nodiscard]] Wilson adjoint() const;

private:
  // Queues the first hop of the reduced operator, and returns the epilogue of the second.
  Epilogue begin_reduced(Field& between, Field& spare, const Field& in, EvenOdd form, const Apply& how,
                         bool spare_is_ready) const;

  const Links& links_;
  WilsonSettings settings_;
};

} // namespace quiver
