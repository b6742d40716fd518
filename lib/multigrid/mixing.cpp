#include "multigrid/mixing.hpp"

#include <Eigen/Cholesky>

namespace quiver::mg {

std::optional<blas::Matrix> orthonormal_weights(const Field& vectors) {
  const blas::Set set = blas::as_set(vectors);
  blas::Matrix gram = blas::hermitian_dot_block(set, set).front();
  gram.diagonal() *= 1 + 1e-9;
  const Eigen::LLT<blas::Matrix> factors(gram);
  if (factors.info() != Eigen::Success || !gram.allFinite()) return std::nullopt;
  return factors.matrixU().solve(blas::Matrix::Identity(gram.rows(), gram.cols()));
}

Field combined(const Field& vectors, const blas::Matrix& weights) {
  Field result = vectors.like(vectors.format(), static_cast<int>(weights.cols()));
  blas::Set outputs = blas::as_set(result);
  blas::combine(outputs, {weights}, blas::as_set(vectors));
  return result;
}

} // namespace quiver::mg
