#include "multigrid/smoother.hpp"

namespace quiver::mg {

Field Smoother::apply(const ReducedLevel& matrix, const Field& b) {
  if (kind_ == Smoothing::mr) return inner_mr(matrix, b, steps_, omega_);
  if (!polynomial_.empty()) return by_polynomial(matrix, b);
  const PowerStep step(matrix, b, steps_);
  if (seen_.size() == 0) seen_.setZero(steps_ + 1, steps_ + 1);
  rounding_ = rounding_in(b.format());
  for (int k = 0; k < b.size(); k++)
    if (const double bb = step.gram(k)(0, 0).real(); std::isnormal(bb)) seen_ += step.gram(k) / bb;
  Field x = b.like();
  step.correct(x, false);
  return x;
}

// The eigenvalues of H are real or come in conjugate pairs, one for each sign of a twist, so the coefficients are real.
void Smoother::freeze() {
  if (seen_.size() == 0) return;
  seen_.imag().setZero();
  const blas::Matrix c = least_residual_of_differences(seen_, rounding_).c;
  polynomial_.resize(steps_);
  for (int k = 0; k < steps_; k++) polynomial_[k] = c(k, 0).real();
}

Field Smoother::by_polynomial(const ReducedLevel& matrix, const Field& b) const {
  Field x = b.like();
  if (steps_ == 1) {
    blas::scaled_copy(x, polynomial_[0], b);
    return x;
  }
  matrix.step(x, b, {polynomial_[steps_ - 1], &b, polynomial_[steps_ - 2]});
  Field next = b.like();
  for (int k = steps_ - 3; k >= 0; k--) {
    matrix.step(next, x, {1, &b, polynomial_[k]});
    std::swap(x, next);
  }
  return x;
}

} // namespace quiver::mg
