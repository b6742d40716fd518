// Conjugate gradients, for a Hermitian positive matrix. Two things keep it converging in low precision (Strzodka and
// Goeddeke, FCCM 2006): beta has the Polak-Ribiere form, and after a refresh the old direction is made orthogonal to
// the new residual.
#include "solvers/cg.hpp"

#include "blas/blas.hpp"
#include "blas/queued.hpp"

namespace quiver {

void CgResidual::update(const Field& p, const Mask& live, int position) {
  const auto length = [&] {
    states_.step(before_, position, curvature_);
    return length_;
  };
  ResidualStep step{r_, curvature_, length, outcome_};
  const Scalars pap = matrix_.apply_hermitian(ap_, p, live, &step);
  if (!step.taken) {
    Products{pap, {}}.deliver(curvature_, live);
    blas::queued::axpy_norm_dot(r_, ap_, length(), outcome_, live);
  }
  states_.step(after_, position, outcome_);
}

// The solution is more precise than the directions, so it is read and written once for all those of a run.
void iterate_cg(Progress& progress) {
  static_assert(cg_directions == iterations_in_run);
  Field& r = progress.residual();
  std::vector<Field> directions;
  while (directions.size() < iterations_in_run) directions.push_back(r.like());
  Field& last = directions.back(); // between runs
  Recurrence<CgScalars> scalars(r);
  CgResidual residual(progress.matrix(), r, scalars, scalars(&CgScalars::length), Step::cg_length, Step::cg_turn);

  const auto resume = [&] {
    const Mask corrected = progress.refreshed().without(progress.restarted());
    Scalars rr(r.size(), 1);
    for (const int k : progress.refreshed()) {
      CgScalars& s = scalars[k];
      rr[k] = s.convergence.rr;
      s.turn[0] = {1, 0};
      s.turn[1] = {corrected.has(k) ? rr[k] / s.old_rr : 0, 0};
    }
    if (corrected) blas::caxpy(last, -blas::dot(r, last, corrected) / rr, r, corrected);
    blas::zero(last, progress.restarted());
  };
  const auto iterate = [&](const Mask& live, int position) {
    Field& p = directions[position];
    blas::queued::axpbyz(p, r, position > 0 ? directions[position - 1] : last, scalars(&CgScalars::turn), live);
    residual.update(p, live, position);
  };
  const auto end_run = [&](const Mask& live, int iterations) {
    blas::queued::accumulate(progress.correction(), std::span(directions).first(iterations), scalars(&CgScalars::alpha),
                             live);
    blas::copy(last, directions[iterations - 1], live);
  };
  iterate_in_runs(progress, scalars,
                  {[&](int k) -> Convergence& { return scalars[k].convergence; }, resume, iterate, end_run});
}

} // namespace quiver
