#include "solvers/least_residual.hpp"

#include <Eigen/Cholesky>

namespace quiver {
namespace {

// The squared errors of all vectors but the first.
Eigen::VectorXd noise_of(const blas::Matrix& gram, double rounding) {
  return rounding * rounding * gram.diagonal().tail(gram.rows() - 1).real();
}

LeastResidual damped_fit(const blas::Matrix& gram, const Eigen::VectorXd& noise) {
  const Eigen::Index n = gram.rows() - 1;
  blas::Matrix normal = gram.bottomRightCorner(n, n);
  normal.diagonal() += noise;
  const blas::Matrix right = gram.bottomLeftCorner(n, 1);
  LeastResidual best{normal.ldlt().solve(right), 0};
  if (!best.c.allFinite()) best.c.setZero();
  best.norm2 = gram(0, 0).real() - best.c.conjugate().cwiseProduct(right).sum().real();
  return best;
}

} // namespace

LeastResidual least_residual(const blas::Matrix& gram, double rounding) {
  return damped_fit(gram, noise_of(gram, rounding));
}

LeastResidual least_residual_of_differences(blas::Matrix gram, double rounding) {
  const Eigen::Index n = gram.rows() - 1;
  const Eigen::VectorXd noise = noise_of(gram, rounding);
  for (Eigen::Index k = n; k > 0; k--) gram.col(k) = gram.col(k - 1) - gram.col(k);
  for (Eigen::Index k = n; k > 0; k--) gram.row(k) = gram.row(k - 1) - gram.row(k);
  return damped_fit(gram, noise);
}

} // namespace quiver
