// CG on the normal equations of any matrix K. Both forms carry the residual of K x = b, and stop by it.
#include "blas/blas.hpp"
#include "solvers/progress.hpp"

namespace quiver {

// K K^dagger y = b with x = K^dagger y, which minimises the error (Craig, J. Math. Phys. 34, 1955).
void iterate_cgne(Progress& progress) {
  const LinearOperator& matrix = progress.matrix();
  Field& r = progress.residual();
  Field d = r.like(); // the direction of y
  Field p = r.like();
  Field kp = r.like();
  Scalars rr;
  Scalars old_rr(r.size(), 1);
  Scalars change(r.size(), 0);
  while (Mask live = progress.next(rr)) {
    Scalars beta(r.size(), 0);
    for (const int k : live) beta[k] = (change[k] > 0 && !progress.refreshed().has(k) ? change[k] : rr[k]) / old_rr[k];
    if (const Mask corrected = progress.refreshed().without(progress.restarted()))
      blas::caxpy(d, -blas::dot(r, d, corrected) / rr, r, corrected);
    blas::copy(d, r, progress.restarted());
    blas::axpbyz(d, 1, r, beta, d, live.without(progress.restarted()));

    const Scalars pp = matrix.apply(p, d, {.live = live, .dagger = Dagger::yes, .norm = true}).norm2();
    live = progress.require_positive(pp, live);
    matrix.apply(kp, p, {live});
    const Scalars alpha = rr / pp;
    blas::axpy(progress.correction(), alpha, p, live);
    const blas::NormAndChange sums = blas::axpy_cg_norm(r, -alpha, kp, live);
    old_rr = rr;
    change = sums.change;
    for (const int k : live) rr[k] = sums.norm2[k];
  }
}

// K^dagger K x = K^dagger b, which minimises the residual (Hestenes and Stiefel, J. Res. NBS 49, 1952, section 10).
void iterate_cgnr(Progress& progress) {
  const LinearOperator& matrix = progress.matrix();
  Field& r = progress.residual();
  Field gradient = r.like();
  Field old_gradient = r.like();
  Field p = r.like();
  Field kp = r.like();
  blas::zero(gradient);
  Scalars rr;
  Scalars old_gg(r.size(), 1);
  while (Mask live = progress.next(rr)) {
    std::swap(gradient, old_gradient);
    const Products g =
        matrix.apply(gradient, r, {.live = live, .dagger = Dagger::yes, .norm = true, .dot_with = &old_gradient});
    const Scalars gg = g.norm2();
    const Complexes overlap = g.dot();
    Scalars beta(r.size(), 0);
    for (const int k : live) {
      const double change = gg[k] - overlap[k].real();
      beta[k] = (change > 0 && !progress.refreshed().has(k) ? change : gg[k]) / old_gg[k];
    }
    old_gg = gg;
    blas::copy(p, gradient, progress.restarted());
    blas::axpbyz(p, 1, gradient, beta, p, live.without(progress.restarted()));

    const Products image = matrix.apply(kp, p, {.live = live, .norm = true, .dot_with = &r});
    live = progress.require_positive(image.norm2(), live);
    const Complexes alpha =
        image.dot().map([](std::complex<double> z) { return std::conj(z); }) / Complexes(image.norm2());
    blas::caxpy(progress.correction(), alpha, p, live);
    const Scalars new_rr = blas::caxpy_norm(r, -alpha, kp, live);
    for (const int k : live) rr[k] = new_rr[k];
  }
}

} // namespace quiver
