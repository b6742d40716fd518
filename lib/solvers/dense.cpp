#include "solvers/dense.hpp"

namespace quiver::dense {

// Lazy products add in one order, whatever the caches and threads of a rank's host.
Matrix times(const Matrix& a, const Matrix& b) { return a.lazyProduct(b); }
Matrix inner(const Matrix& a, const Matrix& b) { return times(a.adjoint(), b); }
Matrix outer(const Matrix& a, const Matrix& b) { return times(a, b.adjoint()); }

Matrix orthonormaliser(const Matrix& gram, const Eigen::VectorXd& floor, Dependent dependent) {
  const Eigen::Index n = gram.rows();
  Matrix t = Matrix::Identity(n, n);
  Matrix left = gram; // the Schur complement, as in a Cholesky factorisation
  Eigen::Index kept = 0;
  for (Eigen::Index j = 0; j < n; j++) {
    const double pivot = left(j, j).real();
    if (!(pivot > std::abs(floor(j)) && std::isfinite(pivot))) {
      if (dependent == Dependent::stop) break;
      continue;
    }
    for (Eigen::Index i = j + 1; i < n; i++) {
      const std::complex<double> overlap = std::conj(left(i, j)) / pivot;
      t.col(i).head(j + 1) -= overlap * t.col(j).head(j + 1);
      left.col(i).tail(n - i) -= overlap * left.col(j).tail(n - i);
    }
    t.col(kept++) = t.col(j) / std::sqrt(pivot);
  }
  return t.leftCols(kept);
}

Matrix orthonormaliser(const Matrix& gram, double fraction, Dependent dependent) {
  return orthonormaliser(gram, fraction * gram.diagonal().real(), dependent);
}

} // namespace quiver::dense
