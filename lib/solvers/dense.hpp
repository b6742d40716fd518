// The small dense algebra of the block and s-step methods. It lives in one file because Eigen is slow to compile.
#pragma once

#include "blas/block.hpp"

namespace quiver::dense {

using blas::Matrix;

Matrix times(const Matrix& a, const Matrix& b);
// a^dagger b
Matrix inner(const Matrix& a, const Matrix& b);
// a b^dagger
Matrix outer(const Matrix& a, const Matrix& b);

// What to do at a vector that depends on those before it.
enum class Dependent { skip, stop };

// Gram-Schmidt on vectors of which only the inner products G are known: a matrix T with T^dagger G T = 1, with a column
// for each vector that is kept. Vector j is dependent if no more than floor(j) of its square norm is left.
Matrix orthonormaliser(const Matrix& gram, const Eigen::VectorXd& floor, Dependent dependent);
// The same, if no more than this fraction of it is left.
Matrix orthonormaliser(const Matrix& gram, double fraction, Dependent dependent = Dependent::skip);

// T T^dagger b: the solution of G x = b among the vectors that were kept.
inline Matrix solve_with(const Matrix& orthonormaliser, const Matrix& b) {
  return times(orthonormaliser, inner(orthonormaliser, b));
}

} // namespace quiver::dense
