#include "multigrid/minimise.hpp"

#include <Eigen/Cholesky>

namespace quiver::mg {
namespace {

using blas::Matrices;
using blas::Matrix;
using blas::Set;

// The least of |v_0 - sum over k of c_k w_k|.
struct Fit {
  Matrix c;
  double norm2;
};

// `gram` holds the inner products of v_0, w_0, w_1, ... Each w_k carries an error of squared norm noise[k], which
// keeps the coefficients from magnifying it.
Fit fit(const Matrix& gram, const Eigen::VectorXd& noise) {
  const Eigen::Index n = gram.rows() - 1;
  Matrix normal = gram.bottomRightCorner(n, n);
  normal.diagonal() += noise;
  const Matrix right = gram.bottomLeftCorner(n, 1);
  Fit best{normal.ldlt().solve(right), 0};
  if (!best.c.allFinite()) best.c.setZero();
  best.norm2 = gram(0, 0).real() - best.c.conjugate().cwiseProduct(right).sum().real();
  return best;
}

// The same with w_k = v_k - v_k+1, from the inner products of the v_k.
Fit fit_powers(Matrix gram, double rounding) {
  const Eigen::Index n = gram.rows() - 1;
  const Eigen::VectorXd noise = rounding * rounding * gram.diagonal().tail(n).real();
  for (Eigen::Index k = n; k > 0; k--) gram.col(k) = gram.col(k - 1) - gram.col(k);
  for (Eigen::Index k = n; k > 0; k--) gram.row(k) = gram.row(k - 1) - gram.row(k);
  return fit(gram, noise);
}

double rounding_of(const Field& v) { return std::max(epsilon(v.format()), 0x1p-21); }

// One restart of CA-GCR.
class PowerStep {
public:
  PowerStep(const Level& level, const Field& r, Parity parity, int steps)
      : basis_(level.powers(r, parity, steps)), gram_(blas::hermitian_dot_block(basis_, basis_)) {
    for (const Matrix& gram : gram_) fits_.push_back(fit_powers(gram, rounding_of(r)));
  }

  [[nodiscard]] const Matrix& gram(int k) const { return gram_[k]; }
  [[nodiscard]] double norm2_after(int k) const { return fits_[k].norm2; }

  // x = correction, or x += correction
  void correct(Field& x, bool adds) const {
    Matrices c;
    for (const Fit& f : fits_) c.push_back(f.c);
    Set out{x};
    blas::caxpyz_block(out, c, Set(basis_.begin(), basis_.end() - 1), adds ? out : Set{});
  }

  [[nodiscard]] Field residual() const {
    Matrices weights;
    for (const Fit& f : fits_) {
      const Eigen::Index n = f.c.rows();
      Matrix& w = weights.emplace_back(Matrix::Identity(n + 1, 1));
      w.topRows(n) -= f.c;
      w.bottomRows(n) += f.c;
    }
    Set out{basis_.front().like()};
    blas::combine(out, weights, basis_);
    return out.front();
  }

private:
  Set basis_;
  Matrices gram_;
  std::vector<Fit> fits_;
};

// The members of `all` at these places.
Mask picked(const Mask& all, const Mask& places) {
  Mask result;
  for (const int i : places) result.add(all[i]);
  return result;
}

} // namespace

Field Smoother::apply(const Level& level, const Field& b, Parity parity) {
  if (kind_ == Smoothing::mr) return by_minimal_residual(level, b, parity);
  if (!polynomial_.empty()) return by_polynomial(level, b, parity);
  const PowerStep step(level, b, parity, steps_);
  if (seen_.size() == 0) seen_.setZero(steps_ + 1, steps_ + 1);
  rounding_ = rounding_of(b);
  for (int k = 0; k < b.size(); k++)
    if (const double bb = step.gram(k)(0, 0).real(); std::isnormal(bb)) seen_ += step.gram(k) / bb;
  Field x = b.like();
  step.correct(x, false);
  return x;
}

// The eigenvalues of H come in conjugate pairs, one for each sign of a twist, so the coefficients are real.
void Smoother::freeze() {
  if (seen_.size() == 0) return;
  seen_.imag().setZero();
  const Matrix c = fit_powers(seen_, rounding_).c;
  polynomial_.resize(steps_);
  for (int k = 0; k < steps_; k++) polynomial_[k] = c(k, 0).real();
}

Field Smoother::by_polynomial(const Level& level, const Field& b, Parity parity) const {
  Field x = b.like();
  if (steps_ == 1) {
    blas::scaled_copy(x, polynomial_[0], b);
    return x;
  }
  level.step(x, b, parity, {polynomial_[steps_ - 1], &b, polynomial_[steps_ - 2]});
  Field next = b.like();
  for (int k = steps_ - 3; k >= 0; k--) {
    level.step(next, x, parity, {1, &b, polynomial_[k]});
    std::swap(x, next);
  }
  return x;
}

Field Smoother::by_minimal_residual(const Level& level, const Field& b, Parity parity) const {
  Field x = b.like();
  Field r = b.like();
  Field image = b.like();
  blas::zero(x);
  blas::copy(r, b);
  for (int k = 0; k < steps_; k++) {
    level.step(image, r, parity, {-1, &r});
    blas::caxpy_xmaz(x, r, omega_, blas::minimal_residual_step(image, r), image);
  }
  return x;
}

Field solve_by_powers(const Level& level, const Field& b, Parity parity, const Effort& effort, int basis) {
  Field x = b.like();
  Field r = b;
  Mask live = Mask::first(b.size());
  Scalars target(b.size(), 0);
  for (int done = 0;; done += basis) {
    const int steps = std::min(basis, effort.max_iterations - done);
    const PowerStep step(level, r, parity, steps);
    if (effort.count != nullptr) *effort.count += std::int64_t{steps} * live.size();
    Field solving = x.select(live);
    step.correct(solving, done > 0);
    if (done == 0)
      for (const int k : live)
        target[k] = effort.tolerance * effort.tolerance * (step.gram(k)(0, 0).real() + effort.removed[k]);
    const Mask going_on = Mask::first(live.size()).where([&](int i) { return step.norm2_after(i) > target[live[i]]; });
    if (!going_on || done + basis >= effort.max_iterations) return x;
    r = step.residual().select(going_on);
    live = picked(live, going_on);
  }
}

void normalise(Field& out, const Field& in) {
  blas::scaled_copy(out, blas::norm2(in).map([](double n) { return n > 0 ? 1 / std::sqrt(n) : 0.0; }), in);
}

std::optional<Matrix> orthonormal_weights(const Field& vectors) {
  const Set set = blas::as_set(vectors);
  Matrix gram = blas::hermitian_dot_block(set, set).front();
  gram.diagonal() *= 1 + 1e-9;
  const Eigen::LLT<Matrix> factors(gram);
  if (factors.info() != Eigen::Success || !gram.allFinite()) return std::nullopt;
  return factors.matrixU().solve(Matrix::Identity(gram.rows(), gram.cols()));
}

Field combined(const Field& vectors, const Matrix& weights) {
  Field result = vectors.like(vectors.format(), static_cast<int>(weights.cols()));
  Set outputs = blas::as_set(result);
  blas::combine(outputs, {weights}, blas::as_set(vectors));
  return result;
}

Field relaxed(const Level& level, const Field& v, Parity parity) {
  return PowerStep(level, v, parity, relaxation_steps).residual();
}

Field solve_with(const Level& level, const Field& b, Parity parity, const Effort& effort,
                 const std::function<Field(const Field&)>& precondition) {
  Field x = b.like();
  Field r = b;
  Set directions;
  Set images{b};
  Mask live = Mask::first(b.size());
  for (int n = 1;; n++) {
    const Field& z = directions.emplace_back(precondition(r));
    level.step(images.emplace_back(z.like()), z, parity, {-1, &z});
    if (effort.count != nullptr) *effort.count += live.size();
    Matrices c;
    Mask going_on;
    for (const Matrix& gram : blas::hermitian_dot_block(images, images)) {
      const Fit best = fit(gram, rounding_of(b) * rounding_of(b) * gram.diagonal().tail(n).real());
      if (best.norm2 > effort.tolerance * effort.tolerance * gram(0, 0).real())
        going_on.add(static_cast<int>(c.size()));
      c.push_back(best.c);
    }
    if (n >= std::min(effort.max_iterations, longest_coarse_solve)) going_on = {};
    Set solved{x.select(live)};
    if (going_on.size() < live.size()) blas::combine(solved, c, directions, Mask::first(live.size()).without(going_on));
    if (!going_on) return x;

    for (Matrix& weights : c) weights *= -1;
    Set next{z.like()};
    blas::caxpyz_block(next, c, Set(images.begin() + 1, images.end()), {images.front()}, going_on);
    r = next.front().select(going_on);
    for (Set* set : {&directions, &images})
      for (Field& field : *set) field = field.select(going_on);
    live = picked(live, going_on);
  }
}

} // namespace quiver::mg
