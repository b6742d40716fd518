// Restarted, flexible GCR (Eisenstat, Elman and Schultz, SIAM J. Numer. Anal. 20, 1983), for any matrix. Only the
// images of the directions are made orthogonal: A Z = W U, with U unit upper triangular. The solution follows from U
// when it is needed. A restart may keep harmonic Ritz vectors as its first directions, which gives the iterates of
// GMRES-DR (Parks et al., SIAM J. Sci. Comput. 28, 2006).
#include "blas/block.hpp"
#include "eigen/small_problems.hpp"
#include "solvers/batches.hpp"
#include "solvers/preconditioner.hpp"
#include "solvers/progress.hpp"

namespace quiver {
namespace {

class Gcr {
public:
  explicit Gcr(Progress& progress)
      : progress_(progress), r_(progress.residual()), length_(restart_length(r_, progress.settings())),
        u_(r_.size(), blas::Matrix::Zero(length_, length_)), steps_(r_.size(), blas::Matrix::Zero(length_, 1)),
        fall_(r_.size(), 1) {}

  void run() {
    Scalars rr;
    while (const Mask live = progress_.next(rr, [this](const Mask& due) { settle(due); })) {
      if (used_ == length_ || progress_.restarted()) {
        settle(live.without(progress_.refreshed()));
        used_ = kept_ = progress_.restarted() ? 0 : recycle(live);
      }
      retrace(progress_.refreshed());
      extend(live);
      step(rr, live);
    }
  }

private:
  [[nodiscard]] blas::Set in_use(const blas::Set& set) const { return {set.begin(), set.begin() + used_}; }

  // A true residual has rounding errors along the old images. New ones are orthogonal to those, so the iteration would
  // stall there until it restarts.
  void retrace(const Mask& refreshed) {
    if (used_ == 0 || !refreshed) return;
    blas::Set r{r_};
    blas::Matrices overlap = blas::dot_block(in_use(w_), r, refreshed);
    for (const int k : refreshed)
      for (int i = 0; i < used_; i++) {
        steps_[k](i, 0) = overlap[k](i, 0) / ww_[i][k];
        overlap[k](i, 0) = -steps_[k](i, 0);
      }
    blas::caxpy_block(r, overlap, in_use(w_), refreshed);
  }

  // With Q = W normalised and A C = Q, the largest eigenvalues of Q^dagger C are the inverses of the least harmonic
  // Ritz values. Returns how many directions it has kept.
  int recycle(const Mask& live) {
    const int kept = std::min(progress_.settings().recycled, length_ - 1);
    if (kept == 0) return 0;
    const blas::Matrices overlaps = blas::dot_block(w_, z_, live);
    blas::Matrices of_z(r_.size());
    blas::Matrices of_w(r_.size());
    for (const int k : live) {
      blas::Matrix lengths = blas::Matrix::Zero(used_, used_);
      for (int i = 0; i < used_; i++) lengths(i, i) = 1 / std::sqrt(ww_[i][k]);
      u_[k].diagonal().setOnes();
      const blas::Matrix to_c = eig::product(eig::triangular_inverse(u_[k]), lengths);
      const blas::Matrix small = eig::product(lengths, eig::product(overlaps[k], to_c));
      if (!small.allFinite()) return 0;
      const blas::Matrix y =
          eig::schur_form(small, [](std::complex<double> z) { return -std::abs(z); }).y.leftCols(kept);
      of_z[k] = eig::product(to_c, y);
      of_w[k] = eig::product(lengths, y);
      u_[k].setZero();
    }
    const auto rotate = [&](blas::Set& set, const blas::Matrices& weights) {
      blas::Set lowest(set.begin(), set.begin() + kept);
      for (Field& field : lowest) field = r_.like();
      blas::combine(lowest, weights, set, live);
      std::ranges::copy(lowest, set.begin());
    };
    rotate(z_, of_z);
    rotate(w_, of_w);
    ww_.assign(kept, Scalars(r_.size(), 1));
    return kept;
  }

  // A residual that has hardly moved is nearly the last direction again, and the rounding errors of such a basis would
  // stay in the vectors kept. The last image extends the same space (Jiranek and Rozloznik, Numer. Algorithms 53,
  // 2010).
  void leave_the_residual(const Mask& live) {
    constexpr double least_fall = 0.2;
    Scalars of_r(r_.size(), 1);
    Scalars of_w(r_.size(), 0);
    for (const int k : live)
      if (fall_[k] < least_fall) of_r[k] = 0, of_w[k] = 1 / std::sqrt(ww_[used_ - 1][k]);
    blas::axpbyz(z_[used_], of_r, r_, of_w, w_[used_ - 1], live);
  }

  void extend(const Mask& live) {
    if (std::ssize(z_) == used_) z_.push_back(r_.like()), w_.push_back(r_.like());
    if (const auto& preconditioner = progress_.settings().preconditioner)
      preconditioner->apply(progress_.matrix(), z_[used_], r_, live);
    else
      blas::copy(z_[used_], r_, live);
    if (progress_.settings().recycled > 0 && used_ > kept_) leave_the_residual(live.without(progress_.refreshed()));
    progress_.matrix().apply(w_[used_], z_[used_], {live});
    if (used_ == 0) return;
    for (const int k : live) u_[k].col(used_).setZero();
    orthogonalise_newest(live);
    if (progress_.settings().recycled > 0) orthogonalise_newest(live); // or the errors grow from restart to restart
  }

  void orthogonalise_newest(const Mask& live) {
    blas::Set newest{w_[used_]};
    blas::Matrices overlap = blas::dot_block(in_use(w_), newest, live);
    for (const int k : live)
      for (int i = 0; i < used_; i++) {
        overlap[k](i, 0) = -(overlap[k](i, 0) / ww_[i][k]);
        u_[k](i, used_) -= overlap[k](i, 0);
      }
    blas::caxpy_block(newest, overlap, in_use(w_), live);
  }

  void step(Scalars& rr, const Mask& systems) {
    const blas::DotAndNorms sums = blas::dot_and_norms(w_[used_], r_, systems);
    const Mask live = progress_.require_positive(sums.x_norm2, systems);
    const Complexes alpha = sums.dot / Complexes(sums.x_norm2);
    blas::caxpy(r_, -alpha, w_[used_], live);
    for (const int k : live) {
      steps_[k](used_, 0) = alpha[k];
      fall_[k] = std::norm(sums.dot[k]) / (sums.x_norm2[k] * sums.y_norm2[k]);
      rr[k] = std::abs(sums.y_norm2[k] - std::norm(sums.dot[k]) / sums.x_norm2[k]);
    }
    blas::zero(z_[used_], systems.without(live)); // it may not be finite
    for (const int k : systems.without(live)) u_[k].col(used_).setZero();
    ww_.resize(used_++);
    ww_.push_back(sums.x_norm2);
  }

  // x += Z U^-1 steps. The directions stay valid afterwards.
  void settle(const Mask& due) {
    if (used_ == 0 || !due) return;
    blas::Matrices y(r_.size());
    for (const int k : due) {
      y[k] = steps_[k].topRows(used_);
      for (int j = used_ - 1; j > 0; j--)
        for (int i = 0; i < j; i++) y[k](i, 0) -= u_[k](i, j) * y[k](j, 0);
      steps_[k].setZero();
    }
    blas::Set x{progress_.correction()};
    blas::caxpy_block(x, y, in_use(z_), due);
  }

  Progress& progress_;
  Field& r_;
  const int length_;
  int used_ = 0;
  int kept_ = 0; // of those, from before the restart
  blas::Set z_;
  blas::Set w_;
  std::vector<Scalars> ww_;
  blas::Matrices u_;
  blas::Matrices steps_; // taken along each w, and not yet in x
  Scalars fall_;         // the share of |r|^2 that the last step took away
};

} // namespace

void iterate_gcr(Progress& progress) { Gcr(progress).run(); }

} // namespace quiver
