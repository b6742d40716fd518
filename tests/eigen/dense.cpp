#include "eigen/dense.hpp"

#include <Eigen/Eigenvalues>

namespace quiver::test {

std::vector<std::complex<double>> dense_spectrum(const HostMatrix& matrix, const reference::Spinor& like,
                                                 bool hermitian) {
  const Eigen::Index n = std::ssize(like.values);
  Eigen::MatrixXcd whole(n, n);
  for (Eigen::Index j = 0; j < n; j++) {
    reference::Spinor unit = 0.0 * like;
    unit.values[j] = 1;
    whole.col(j) = Eigen::VectorXcd::Map(matrix(unit).values.data(), n);
  }
  Eigen::VectorXcd values;
  if (hermitian)
    values = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd>(whole, Eigen::EigenvaluesOnly).eigenvalues();
  else
    values = Eigen::ComplexSchur<Eigen::MatrixXcd>(whole, false).matrixT().diagonal();
  return {values.begin(), values.end()};
}

} // namespace quiver::test
