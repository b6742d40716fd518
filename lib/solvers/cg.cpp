// Conjugate gradients, for a Hermitian positive matrix. Two things keep it converging in low precision (Strzodka and
// Goeddeke, FCCM 2006): beta has the Polak-Ribiere form, and after a refresh the old direction is made orthogonal to
// the new residual.
#include "blas/block.hpp"
#include "solvers/progress.hpp"

namespace quiver {
namespace {

// The last few directions. The solution is more precise than they are, so it is read and written once for all of them.
class Directions {
public:
  Directions(Field& x, const Field& r) : x_(x), ring_{r.like()} {}

  [[nodiscard]] Field& newest() { return ring_[newest_]; }

  // Makes room for the next direction.
  Field& advance() {
    if (std::ssize(steps_) == cg_directions) settle();
    newest_ = (newest_ + 1) % cg_directions;
    if (newest_ == std::ssize(ring_)) ring_.push_back(ring_.front().like());
    return newest();
  }

  // x += alpha newest, later.
  void step(const Scalars& alpha, const Mask& live) {
    if (live.size() != stepping_.size() || live.without(stepping_)) settle();
    stepping_ = live;
    pending_.push_back(newest());
    steps_.push_back(alpha);
  }

  void settle() {
    if (steps_.empty()) return;
    blas::Matrices weights(x_.size(), blas::Matrix(steps_.size(), 1));
    for (const int k : stepping_)
      for (int i = 0; i < std::ssize(steps_); i++) weights[k](i, 0) = steps_[i][k];
    blas::Set x{x_};
    blas::caxpy_block(x, weights, pending_, stepping_);
    pending_.clear();
    steps_.clear();
  }

private:
  Field& x_;
  blas::Set ring_;
  int newest_ = 0;
  blas::Set pending_;
  std::vector<Scalars> steps_;
  Mask stepping_;
};

} // namespace

void iterate_cg(Progress& progress) {
  Field& r = progress.residual();
  Directions directions(progress.correction(), r);
  Field ap = r.like();
  Scalars rr;
  Scalars old_rr(r.size(), 1);
  Scalars change(r.size(), 0); // Re <r, r - old r>

  while (Mask live = progress.next(rr, [&](const Mask& /*due*/) { directions.settle(); })) {
    Scalars beta(r.size(), 0);
    for (const int k : live) beta[k] = (change[k] > 0 && !progress.refreshed().has(k) ? change[k] : rr[k]) / old_rr[k];
    Field old_p = directions.newest();
    const Mask corrected = progress.refreshed().without(progress.restarted());
    if (corrected) blas::caxpy(old_p, -blas::dot(r, old_p, corrected) / rr, r, corrected);
    Field& p = directions.advance();
    blas::copy(p, r, progress.restarted());
    blas::axpbyz(p, 1, r, beta, old_p, live.without(progress.restarted()));

    Scalars alpha(r.size(), 0);
    ResidualStep step{r, [&](const Scalars& pap) {
                        live = progress.require_positive(pap, live);
                        for (const int k : live) alpha[k] = rr[k] / pap[k];
                        return -alpha;
                      }};
    const Scalars pap = progress.matrix().apply_hermitian(ap, p, live, &step);
    blas::NormAndChange sums;
    if (step.taken) {
      sums = {step.taken->norm2, -alpha * step.taken->dot.map([](auto z) { return z.real(); })};
    } else {
      const Scalars length = step.length(pap);
      sums = blas::axpy_cg_norm(r, length, ap, live);
    }
    directions.step(alpha, live);
    old_rr = rr;
    change = sums.change;
    for (const int k : live) rr[k] = sums.norm2[k];
  }
}

} // namespace quiver
