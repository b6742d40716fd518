// Conjugate gradients, for a Hermitian positive matrix. Two things keep it converging in low precision (Strzodka and
// Goeddeke, FCCM 2006): beta has the Polak-Ribiere form, and after a refresh the old direction is made orthogonal to
// the new residual.
#include "blas/blas.hpp"
#include "solvers/progress.hpp"

namespace quiver {

void iterate_cg(Progress& progress) {
  Field& r = progress.residual();
  Field& x = progress.correction();
  Field p = r.like();
  Field ap = r.like();
  Scalars rr;
  Scalars old_rr = 1;
  Scalars change = 0;
  Scalars alpha(r.size(), 0); // of the step that x still lacks: it rides on the update of p
  const auto settle = [&](const Mask& due) {
    blas::axpy(x, alpha, p, due.where([&](int k) { return alpha[k] != 0; }));
    for (const int k : due) alpha[k] = 0;
  };

  while (Mask live = progress.next(rr, settle)) {
    Scalars beta(r.size(), 0);
    for (const int k : live) beta[k] = (change[k] > 0 && !progress.refreshed().has(k) ? change[k] : rr[k]) / old_rr[k];
    const Mask corrected = progress.refreshed().without(progress.restarted());
    if (corrected) blas::caxpy(p, -blas::dot(r, p, corrected) / rr, r, corrected);
    blas::copy(p, r, progress.restarted());
    blas::axpy_zpbx(x, p, alpha, r, beta, live.without(progress.restarted()));

    const Scalars pap = progress.matrix().apply_hermitian(ap, p, live);
    live = progress.require_positive(pap, live);
    alpha = Scalars(r.size(), 0);
    for (const int k : live) alpha[k] = rr[k] / pap[k];
    const blas::NormAndChange sums = blas::axpy_cg_norm(r, -alpha, ap, live);
    old_rr = rr;
    change = sums.change;
    for (const int k : live) rr[k] = sums.norm2[k];
  }
}

} // namespace quiver
