// BiCGStab (van der Vorst, SIAM J. Sci. Stat. Comput. 13, 1992), for any matrix.
#include "blas/blas.hpp"
#include "blas/queued.hpp"
#include "fields/field_transfer.hpp"
#include "solvers/runs.hpp"

namespace quiver {

void iterate_bicgstab(Progress& progress) {
  const LinearOperator& matrix = progress.matrix();
  Field& r = progress.residual();
  Field& x = progress.correction();
  Field p = r.like();
  Field v = r.like();
  Field t = r.like();
  // The usual shadow residual, r itself, breaks down on a point source. Noise does not, and a batch can share it.
  Field noise = r.like(r.format(), 1);
  fill_with_noise(noise, 1);

  Field shadow = r.like(r.format(), 0);
  while (shadow.size() < r.size()) shadow.append(noise);

  Recurrence<BicgstabScalars> scalars(r);
  const auto resume = [&] {
    const Complexes rho = blas::dot(shadow, r, progress.refreshed());
    for (const int k : progress.refreshed()) {
      BicgstabScalars& s = scalars[k];
      s.rho = {rho[k].real(), rho[k].imag()};
      s.prepare_turn();
      if (progress.restarted().has(k)) s.turn[0] = s.turn[1] = {};
    }
    blas::zero(p, progress.restarted());
    blas::zero(v, progress.restarted());
  };
  const auto iterate = [&](const Mask& live, int position) {
    blas::queued::cxpaypbz(p, r, v, scalars(&BicgstabScalars::turn), live);
    scalars.step(Step::bicgstab_half, position, matrix.apply(v, p, {.live = live, .dot_with = &shadow}));
    Reduction of_s = blas::queued::caxpy_norm(r, v, scalars(&BicgstabScalars::half_step), live);
    Products of_t = matrix.apply(t, r, {.live = live, .norm = true, .dot_with = &r});
    scalars.step(Step::bicgstab_step, position, std::move(of_t), std::move(of_s));
    scalars.step(Step::bicgstab_turn, position,
                 blas::queued::caxpbypz_ymbw_dot_norm(x, r, p, t, shadow, scalars(&BicgstabScalars::step), live));
  };
  iterate_in_runs(progress, scalars, {[&](int k) -> Convergence& { return scalars[k].convergence; }, resume, iterate});
}

} // namespace quiver
