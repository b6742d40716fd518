#include "quarks/inverse.hpp"

#include "blas/blas.hpp"
#include "multigrid/multigrid.hpp"
#include "runtime/context.hpp"
#include "solvers/dirac_solve.hpp"
#include "solvers/normalise.hpp"

#include <cmath>
#include <utility>

namespace quiver {
namespace {

Scalars roots(const Scalars& squares) {
  return squares.map([](double square) { return std::sqrt(square); });
}

// One pass is nearly always enough. If rounding or the even-odd reduction leaves too much, further ones solve for the
// correction, for as long as each at least halves the residual.
SolveReport in_passes(const Quarks& quarks, const Inverse& inverse, Field& x, const Field& b, const Scalars& size,
                      const Goal& goal) {
  constexpr double margin = 0.5;
  SolveReport report{std::vector<Ending>(b.size())};
  Mask open = Mask::first(b.size()).where([&](int k) { return size[k] > 0; });
  for (const int k : open) report.endings[k].true_residual = 1;
  blas::zero(x, Mask::first(b.size()).without(open));
  Field r = b.like();
  for (bool first = true; open; first = false) {
    const int done = report.iterations();
    double worst = 0;
    SolverSettings settings;
    settings.stop.max_iterations = goal.max_iterations - done;
    settings.stop.absolute = Scalars(open.size(), 0);
    for (int i = 0; i < open.size(); i++) {
      settings.stop.absolute[i] = margin * goal.tolerance * size[open[i]] * quarks.residual_ratio;
      worst = std::max(worst, report.endings[open[i]].true_residual);
    }
    settings.on_iteration = [&](int iteration, double residual) { goal.watch(done + iteration, worst * residual); };

    Field solution = x.select(open);
    Field step = first ? solution : solution.like();
    const SolveReport pass = inverse(step, (first ? b : r).select(open), settings);
    if (!first) blas::axpy(solution, 1, step);
    quarks.action->full(r, x, {open});
    const Scalars residuals = roots(blas::axpbyz_norm(r, 1, b, -1, r, open));

    Mask gaining;
    for (int i = 0; i < open.size(); i++) {
      Ending& ending = report.endings[open[i]];
      const double before = std::exchange(ending.true_residual, residuals[open[i]] / size[open[i]]);
      const Reason reason = pass.endings[i].reason;
      ending.iterations += pass.endings[i].iterations;
      ending.reason = ending.true_residual <= goal.tolerance ? Reason::converged
                      : reason == Reason::converged          ? Reason::stalled
                                                             : reason;
      if (ending.reason == Reason::stalled && ending.true_residual < before / 2) gaining.add(open[i]);
    }
    open = report.iterations() < goal.max_iterations ? gaining : Mask{};
  }
  return report;
}

} // namespace

// CG takes the normal error rather than the normal equations, whose residual says little about that of M.
Inverse krylov_inverse(const Action& action, Method method, std::optional<Format> sloppy) {
  const Route route = needs_hermitian(method) && !action.reduced_is_hermitian() ? Route::normal_error : Route::direct;
  const Format format = sloppy.value_or(action.lattice().context().device.info().is_gpu ? Format::i16 : Format::f32);
  return [&action, method, route, format](Field& x, const Field& b, SolverSettings settings) {
    settings.method = method;
    settings.sloppy = format;
    return solve_dirac(action, x, b, {.even_odd = EvenOdd{}, .route = route}, settings);
  };
}

Inverse multigrid_inverse(const Wilson& action, std::shared_ptr<mg::Multigrid> multigrid,
                          std::optional<Format> sloppy) {
  return [&action, multigrid = std::move(multigrid), sloppy](Field& x, const Field& b, SolverSettings settings) {
    settings.sloppy = sloppy.value_or(Format::f32);
    settings.reliable_delta = 1e-5;
    settings.krylov_size = 12;
    return multigrid->solve(action, x, b, {.even_odd = EvenOdd{}}, settings);
  };
}

SolveReport solve_to_goal(const Quarks& quarks, const Inverse& inverse, Field& x, const Field& b, const Goal& goal) {
  const Normalised source = normalise(b);
  SolveReport report = in_passes(quarks, inverse, x, source.b, roots(source.norm2), goal);
  blas::ax(x, 1 / source.scale, source.changed);
  return report;
}

} // namespace quiver
