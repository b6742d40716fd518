// BiCGStab (van der Vorst, SIAM J. Sci. Stat. Comput. 13, 1992), for any matrix.
#include "blas/blas.hpp"
#include "fields/field_transfer.hpp"
#include "solvers/progress.hpp"

namespace quiver {
namespace {

bool is_usable(std::complex<double> z) { return std::isnormal(std::abs(z)); }

} // namespace

void iterate_bicgstab(Progress& progress) {
  constexpr double limit = 0.7;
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

  Scalars rr;
  Complexes rho(r.size(), 0);
  Complexes sigma = 1; // <shadow, v>
  Complexes omega(r.size(), 1);
  while (Mask live = progress.next(rr)) {
    if (const Mask& refreshed = progress.refreshed()) {
      const Complexes recomputed = blas::dot(shadow, r, refreshed);
      for (const int k : refreshed) rho[k] = recomputed[k];
    }
    const Complexes beta = rho / (sigma * omega);
    blas::copy(p, r, progress.restarted());
    blas::cxpaypbz(p, r, -beta * omega, v, beta, live.without(progress.restarted()));

    sigma = matrix.apply(v, p, {.live = live, .dot_with = &shadow}).dot;
    const Complexes alpha = rho / sigma;
    live = live.where([&](int k) {
      if (!is_usable(alpha[k])) progress.interrupt(k, Reason::breakdown);
      return is_usable(alpha[k]);
    });
    const Scalars ss = blas::caxpy_norm(r, -alpha, v, live);

    const Products products = matrix.apply(t, r, {.live = live, .norm = true, .dot_with = &r});
    for (const int k : live) {
      // The minimising omega can be so small that rho loses its digits. Keeping it from that costs a little now and
      // saves iterations later (Sleijpen and van der Vorst, Numer. Algorithms 10, 1995).
      const double cosine = std::abs(products.dot[k]) / std::sqrt(ss[k] * products.norm2[k]);
      omega[k] = std::conj(products.dot[k]) / products.norm2[k] * std::max(1.0, limit / cosine);
      if (is_usable(omega[k])) continue;
      omega[k] = 0;
      progress.interrupt(k, Reason::breakdown);
    }
    const blas::DotAndNorm sums = blas::caxpbypz_ymbw_dot_norm(x, r, alpha, p, omega, t, shadow, live);
    for (const int k : live) rho[k] = sums.dot[k], rr[k] = sums.norm2[k];
  }
}

} // namespace quiver
