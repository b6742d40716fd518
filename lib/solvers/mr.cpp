// Minimal residual, for a matrix whose Hermitian part is positive. It is slow on its own, but a cheap inner solver.
#include "blas/blas.hpp"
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

} // namespace quiver
