// BiCGStab(l) (Sleijpen and Fokkema, ETNA 1, 1993), for any matrix: l steps of BiCG, and then a polynomial of degree l
// that minimises the residual. It copes with eigenvalues near the imaginary axis, where BiCGStab stagnates.
#include "fields/field_transfer.hpp"
#include "solvers/dense.hpp"
#include "solvers/progress.hpp"

namespace quiver {
namespace {

// The gamma_j that minimise |r_0 - sum of gamma_j r_j|, from the inner products of the r_j. The last is kept from being
// so small that rho loses its digits (Sleijpen and van der Vorst, Numer. Algorithms 10, 1995).
blas::Matrix polynomial(const blas::Matrix& gram) {
  constexpr double dependence = 1e-15;
  constexpr double least_cosine = 0.7;
  const Eigen::Index l = gram.rows() - 1;
  const blas::Matrix t = dense::orthonormaliser(gram.bottomRightCorner(l, l), dependence, dense::Dependent::stop);
  blas::Matrix parts = dense::inner(t, gram.bottomLeftCorner(l, 1));
  if (parts.rows() == l) {
    const double left = gram(0, 0).real() - parts.topRows(l - 1).squaredNorm();
    const double cosine = std::abs(parts(l - 1, 0)) / std::sqrt(left);
    if (cosine > 0 && cosine < least_cosine) parts(l - 1, 0) *= least_cosine / cosine;
  }
  return dense::times(t, parts);
}

class BicgstabL {
public:
  explicit BicgstabL(Progress& progress)
      : progress_(progress), r_{progress.residual()}, u_{r_[0].like()}, shadow_(r_[0].like(r_[0].format(), 0)),
        rho_(r_[0].size(), 1), alpha_(r_[0].size(), 0) {
    for (int j = 0; j < progress.settings().krylov_size; j++) r_.push_back(r_[0].like()), u_.push_back(r_[0].like());
    Field noise = shadow_.like(shadow_.format(), 1); // the residual itself would break down on a point source
    fill_with_noise(noise, 1);
    while (shadow_.size() < r_[0].size()) shadow_.append(noise);
  }

  void run() {
    Scalars rr;
    int length = 0;
    while (Mask live = progress_.next(rr, {}, length)) {
      blas::zero(u_[0], progress_.restarted());
      for (const int k : progress_.restarted()) rho_[k] = 1, alpha_[k] = 0;
      length = progress_.steps_allowed(progress_.settings().krylov_size, live);
      Complexes rho = blas::dot(shadow_, r_[0], live);
      for (int j = 0; j < length; j++) rho = bicg_step(j, rho, live);
      minimise(length, live);
      const Scalars new_rr = blas::norm2(r_[0], live);
      for (const int k : live) rr[k] = new_rr[k];
    }
  }

private:
  // Takes <shadow, r_j>, and returns <shadow, r_j+1>.
  Complexes bicg_step(int j, const Complexes& rho, Mask& live) {
    const Complexes beta = alpha_ * rho / rho_;
    rho_ = rho;
    for (int i = 0; i <= j; i++) blas::caxpby(u_[i], 1, r_[i], -beta, live);
    alpha_ = rho / progress_.matrix().apply(u_[j + 1], u_[j], {.live = live, .dot_with = &shadow_}).dot();
    live = progress_.require_positive(alpha_.map([](std::complex<double> z) { return std::abs(z); }), live);
    for (int i = 0; i <= j; i++) blas::caxpy(r_[i], -alpha_, u_[i + 1], live);
    blas::caxpy(progress_.correction(), alpha_, u_[0], live);
    return progress_.matrix().apply(r_[j + 1], r_[j], {.live = live, .dot_with = &shadow_}).dot();
  }

  void minimise(int length, const Mask& live) {
    const auto span = [&](const blas::Set& set, int first) {
      return blas::Set(set.begin() + first, set.begin() + first + length);
    };
    const blas::Set powers(r_.begin(), r_.begin() + length + 1);
    const blas::Matrices gram = blas::hermitian_dot_block(powers, powers, live);
    blas::Matrices gamma(gram.size());
    for (const int k : live) {
      gamma[k] = polynomial(gram[k]);
      rho_[k] *= -gamma[k](length - 1, 0);
      if (!std::isnormal(std::abs(rho_[k]))) progress_.interrupt(k, Reason::breakdown);
    }
    blas::Set x{progress_.correction()};
    blas::Set r{r_[0]};
    blas::Set u{u_[0]};
    blas::caxpy_block(x, gamma, span(r_, 0), live);
    for (const int k : live) gamma[k] = -gamma[k];
    blas::caxpy_block(r, gamma, span(r_, 1), live);
    blas::caxpy_block(u, gamma, span(u_, 1), live);
  }

  Progress& progress_;
  blas::Set r_; // r_j = A^j r, and likewise the directions u
  blas::Set u_;
  Field shadow_;
  Complexes rho_;
  Complexes alpha_;
};

} // namespace

void iterate_bicgstab_l(Progress& progress) { BicgstabL(progress).run(); }

} // namespace quiver
