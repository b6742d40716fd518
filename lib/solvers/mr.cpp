// Minimal residual, for a matrix whose Hermitian part is positive. It is slow on its own, but a cheap inner solver.
#include "blas/blas.hpp"
#include "solvers/inner.hpp"
#include "solvers/progress.hpp"

namespace quiver {

void iterate_mr(Progress& progress) {
  const double omega = progress.settings().relaxation;
  Field& r = progress.residual();
  Field ar = r.like();
  Scalars rr;
  while (Mask live = progress.next(rr)) {
    progress.matrix().apply(ar, r, {live});
    const blas::DotAndNorms sums = blas::dot_and_norms(ar, r, live);
    live = progress.require_positive(sums.x_norm2, live);
    blas::caxpy_xmaz(progress.correction(), r, Complexes(omega / sums.x_norm2) * sums.dot, ar, live);
    for (const int k : live)
      rr[k] = std::abs(sums.y_norm2[k] - omega * (2 - omega) * std::norm(sums.dot[k]) / sums.x_norm2[k]);
  }
}

Field inner_mr(const LinearOperator& matrix, const Field& b, int steps, double omega) {
  Field x = b.like();
  Field r = b.like();
  Field ar = b.like();
  blas::zero(x);
  blas::copy(r, b);
  for (int step = 0; step < steps; step++) {
    matrix.apply(ar, r);
    blas::caxpy_xmaz(x, r, omega, blas::minimal_residual_step(ar, r), ar);
  }
  return x;
}

} // namespace quiver
