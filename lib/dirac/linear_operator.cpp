#include "dirac/linear_operator.hpp"

#include "blas/blas.hpp"

namespace quiver {
namespace {

Apply turned(Apply how) {
  how.dagger = opposite(how.dagger);
  return how;
}

} // namespace

void Products::deliver(SumBuffer& sum_buffer, const Mask& rows) const {
  if (left) return;
  std::vector<double> sums;
  for (const int k : rows) {
    const std::complex<double> z = dot.size() > 0 ? dot[k] : 0;
    sums.insert(sums.end(), {norm2.size() > 0 ? norm2[k] : 0, z.real(), z.imag()});
  }
  sum_buffer.give(sums, sums_per_reduction);
}

Scalars LinearOperator::apply_normal(Field& out, const Field& in, const Apply& how) const {
  Field between = in.like();
  const Products first = apply(between, in, {how.live, how.dagger, how.norm});
  apply(out, between, {how.live, opposite(how.dagger)});
  return first.norm2;
}

Scalars LinearOperator::apply_hermitian(Field& out, const Field& in, const Live& live, ResidualStep* /*step*/) const {
  return apply(out, in, {.live = live, .dot_with = &in}).dot.map([](std::complex<double> z) { return z.real(); });
}

Products Adjoint::apply(Field& out, const Field& in, const Apply& how) const { return k_.apply(out, in, turned(how)); }

Scalars Adjoint::apply_normal(Field& out, const Field& in, const Apply& how) const {
  return k_.apply_normal(out, in, turned(how));
}

Products Normal::apply(Field& out, const Field& in, const Apply& how) const {
  k_.apply_normal(out, in, {how.live, first_});
  return products_of(out, how);
}

Scalars Normal::apply_hermitian(Field& out, const Field& in, const Live& live, ResidualStep* step) const {
  return k_.apply_normal(out, in, {live, first_, true, nullptr, step});
}

Products Shifted::apply(Field& out, const Field& in, const Apply& how) const {
  k_.apply(out, in, {how.live, how.dagger});
  blas::axpy(out, shift_, in, how.live);
  return products_of(out, how);
}

Scalars Shifted::apply_hermitian(Field& out, const Field& in, const Live& live, ResidualStep* step) const {
  if (!members(live, in.size()).where([&](int k) { return shift_[k] != 0; }))
    return k_.apply_hermitian(out, in, live, step);
  k_.apply(out, in, {live});
  return blas::axpy_re_dot(out, shift_, in, live);
}

Products products_of(const Field& out, const Apply& how) {
  if (how.dot_with == nullptr) return {how.norm ? blas::norm2(out, how.live) : Scalars{}, {}};
  const blas::DotAndNorms sums = blas::dot_and_norms(*how.dot_with, out, how.live);
  return {sums.y_norm2, sums.dot};
}

} // namespace quiver
