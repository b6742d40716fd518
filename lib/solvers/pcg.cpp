// Flexible preconditioned CG (Notay, SIAM J. Sci. Comput. 22, 2000): each direction is made conjugate to the one
// before, and each step is an exact line search, so the preconditioner may vary.
#include "blas/blas.hpp"
#include "solvers/preconditioner.hpp"
#include "solvers/progress.hpp"

namespace quiver {

void iterate_pcg(Progress& progress) {
  const auto& preconditioner = progress.settings().preconditioner;
  if (!preconditioner) return iterate_cg(progress);
  Field& r = progress.residual();
  Field z = r.like();
  Field p = r.like();
  Field ap = r.like();
  Scalars rr;
  Scalars pap = 1;
  while (Mask live = progress.next(rr)) {
    if (progress.restarted()) preconditioner->start(progress.matrix(), p, r, progress.restarted());
    if (const Mask going_on = live.without(progress.restarted())) {
      preconditioner->apply(progress.matrix(), z, r, going_on);
      blas::caxpby(p, 1, z, -blas::dot(ap, z, going_on) / Complexes(pap), going_on);
    }

    pap = progress.matrix().apply_hermitian(ap, p, live).real();
    live = progress.require_positive(pap, live);
    const Complexes alpha = blas::dot(p, r, live) / Complexes(pap);
    blas::caxpy(progress.correction(), alpha, p, live);
    const Scalars new_rr = blas::caxpy_norm(r, -alpha, ap, live);
    for (const int k : live) rr[k] = new_rr[k];
  }
}

} // namespace quiver
