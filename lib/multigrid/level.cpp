#include "multigrid/level.hpp"

#include "blas/blas.hpp"

namespace quiver::mg {

void Level::step(Field& out, const Field& in, Parity parity, const Combination& with) const {
  if (sites().parity_count() == 1) return hop(out, in, parity, with);
  Field between = in.like();
  hop(between, in, opposite(parity));
  hop(out, between, parity, with);
}

std::vector<Field> Level::powers(const Field& v, Parity parity, int steps) const {
  std::vector<Field> basis{v};
  for (int k = 0; k < steps; k++) {
    Field next = v.like();
    step(next, basis.back(), parity);
    basis.push_back(next);
  }
  return basis;
}

Field Level::residual(const Field& b, const Field& x, Parity parity) const {
  Field r = b.like();
  step(r, x, parity, {1, &x, -1});
  blas::axpy(r, 1, b);
  return r;
}

Field Level::apply(const Field& whole) const {
  const Sites& on = sites();
  Field result = whole.like();
  for (const Parity p : on.parities()) {
    const Field own = on.half(whole, p);
    Field hopped = own.like();
    Field out = on.half(result, p);
    hop(hopped, on.half(whole, on.other(p)), p, {-1, &own});
    site_term(out, hopped, p, CloverPart::term);
  }
  return result;
}

void Level::complete(Field& whole, Parity known, const Field* whole_b) const {
  if (sites().parity_count() == 1) return;
  const Parity q = opposite(known);
  Field out = whole.parity(q);
  if (whole_b == nullptr) return hop(out, whole.parity(known), q);
  const Field b = whole_b->parity(q);
  hop(out, whole.parity(known), q, {1, &b});
}

double FineLevel::twist() const {
  return (is_adjoint() ? -1 : 1) * (action_.settings().twist + action_.settings().twist_shift / 2);
}

void FineLevel::hop(Field& out, const Field& in, Parity to, const Combination& with) const {
  action_.start(out, in, to,
                {.a = with.a * action_.settings().kappa, .x = with.x, .b = with.b, .clover_step = CloverStep::on_hop});
}

void FineLevel::site_term(Field& out, const Field& in, Parity parity, CloverPart which) const {
  action_.apply_site_term(out, in, which, parity);
}

void FineLevel::apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const {
  const Field own = whole.parity(to);
  Epilogue epilogue{.a = -action_.settings().kappa, .part = part};
  if (part.leaving == HopPart::inside) epilogue.x = &own, epilogue.clover_step = CloverStep::on_x;
  WilsonSettings untwisted = action_.settings();
  untwisted.twist = 0;
  Wilson(action_.links(), untwisted).start(out, whole.parity(opposite(to)), to, epilogue);
}

} // namespace quiver::mg
