// Conjugate gradients, for a Hermitian positive matrix. Two things keep it converging in low precision (Strzodka and
// Goeddeke, FCCM 2006): beta has the Polak-Ribiere form, and after a refresh the old direction is made orthogonal to
// the new residual.
#include "blas/blas.hpp"
#include "blas/queued.hpp"
#include "solvers/runs.hpp"

namespace quiver {

// The solution is more precise than the directions, so it is read and written once for all those of a run.
void iterate_cg(Progress& progress) {
  static_assert(cg_directions == iterations_in_run);
  const LinearOperator& matrix = progress.matrix();
  Field& r = progress.residual();
  std::vector<Field> directions;
  while (directions.size() < iterations_in_run) directions.push_back(r.like());
  Field& last = directions.back(); // between runs
  Field spare = r.like();
  Recurrence<CgScalars> scalars(r);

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
    const Field& old_p = position > 0 ? directions[position - 1] : last;
    blas::queued::axpbyz(p, r, old_p, scalars(&CgScalars::turn), live); // p = r + beta p
    HermitianProduct ap = matrix.begin_hermitian(spare, p, live);
    scalars.step(Step::cg_length, position, ap.form());       // alpha = |r|^2 / <p, A p>
    Reduction rr = ap.add_to(r, scalars(&CgScalars::length)); // r -= alpha A p
    scalars.step(Step::cg_turn, position, std::move(rr));     // beta, and whether to halt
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
