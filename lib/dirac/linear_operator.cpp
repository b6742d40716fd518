#include "dirac/linear_operator.hpp"

#include "blas/queued.hpp"

namespace quiver {
namespace {

Apply turned(Apply how) {
  how.dagger = opposite(how.dagger);
  return how;
}

} // namespace

Reduction HermitianProduct::store() {
  if (last_kernel_) {
    form_.send_to_host();
    last_kernel_(out_, {});
  }
  return form();
}

Reduction HermitianProduct::add_to(Field& y, OnDevice a) {
  if (last_kernel_) return last_kernel_(y, a);
  return blas::queued::axpy_norm_dot(y, out_, a, live_);
}

Scalars LinearOperator::apply_normal(Field& out, const Field& in, const Apply& how) const {
  return begin_normal(out, in, how).store().real();
}

Reduction LinearOperator::apply_hermitian(Field& out, const Field& in, const Live& live) const {
  return apply(out, in, {.live = live, .dot_with = &in}).from(1);
}

HermitianProduct LinearOperator::begin_normal(Field& out, const Field& in, const Apply& how) const {
  Field between = in.like();
  Products first = apply(between, in, {how.live, how.dagger, how.norm});
  apply(out, between, {how.live, opposite(how.dagger)});
  return {out, how.live, std::move(first)};
}

HermitianProduct LinearOperator::begin_hermitian(Field& out, const Field& in, const Live& live) const {
  return {out, live, apply_hermitian(out, in, live)};
}

Products Adjoint::apply(Field& out, const Field& in, const Apply& how) const { return k_.apply(out, in, turned(how)); }

HermitianProduct Adjoint::begin_normal(Field& out, const Field& in, const Apply& how) const {
  return k_.begin_normal(out, in, turned(how));
}

Products Normal::apply(Field& out, const Field& in, const Apply& how) const {
  k_.apply_normal(out, in, {how.live, first_});
  return products_of(out, how);
}

Reduction Normal::apply_hermitian(Field& out, const Field& in, const Live& live) const {
  return begin_hermitian(out, in, live).store();
}

HermitianProduct Normal::begin_hermitian(Field& out, const Field& in, const Live& live) const {
  return k_.begin_normal(out, in, {live, first_, true});
}

bool Shifted::shifts(const Field& in, const Live& live) const {
  return std::ranges::any_of(members(live, in.size()), [&](int k) { return shift_[k] != 0; });
}

Products Shifted::apply(Field& out, const Field& in, const Apply& how) const {
  k_.apply(out, in, {how.live, how.dagger});
  blas::axpy(out, shift_, in, how.live);
  return products_of(out, how);
}

Reduction Shifted::apply_hermitian(Field& out, const Field& in, const Live& live) const {
  if (!shifts(in, live)) return k_.apply_hermitian(out, in, live);
  k_.apply(out, in, {live});
  return blas::queued::axpy_norm_dot(out, shift_, in, live).from(1);
}

HermitianProduct Shifted::begin_hermitian(Field& out, const Field& in, const Live& live) const {
  return shifts(in, live) ? LinearOperator::begin_hermitian(out, in, live) : k_.begin_hermitian(out, in, live);
}

Products products_of(const Field& out, const Apply& how) {
  if (how.dot_with != nullptr) return blas::queued::norm_dot_norm(*how.dot_with, out, how.live);
  return how.norm ? blas::queued::norm2(out, how.live) : Reduction{};
}

} // namespace quiver
