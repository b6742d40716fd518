#include "multigrid/level.hpp"

#include "core/error.hpp"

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

Products ReducedLevel::apply(Field& out, const Field& in, const Apply& how) const {
  const Level* const level = how.dagger == Dagger::yes ? adjoint_ : &level_;
  require(level != nullptr, "this multigrid level has no adjoint; choose a method that needs none");
  if (!how.live) {
    level->step(out, in, parity_, {-1, &in});
  } else if (*how.live) {
    const Field from = in.select(*how.live);
    Field to = out.select(*how.live);
    level->step(to, from, parity_, {-1, &from});
  }
  return products_of(out, how);
}

Field ReducedLevel::residual(const Field& b, const Field& x) const {
  Field r = b.like();
  step(r, x, {1, &x, -1});
  blas::axpy(r, 1, b);
  return r;
}

SiteShape site_shape(const Coarsenable& action) {
  const Shape shape = action.dirac().shape(1);
  return {action.chiralities(), shape.cells * shape.cell / action.chiralities()};
}

double FineLevel::twist() const {
  const Coarsenable::Variant variant = action_.variant();
  return (is_adjoint() ? -1 : 1) * (variant.twist + variant.twist_shift / 2);
}

void FineLevel::apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const {
  action_.with({action_.variant().dagger})->apply_part(out, whole, to, part);
}

} // namespace quiver::mg
