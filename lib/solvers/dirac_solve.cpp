#include "solvers/dirac_solve.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "solvers/solve.hpp"

namespace quiver {
namespace {

SolveReport in_two_passes(const LinearOperator& k, Field& x, const Field& b, const SolverSettings& settings) {
  Field y = b.like();
  const SolveReport first = solve(Adjoint(k), y, b, settings);
  SolveReport second = solve(k, x, y, settings);
  for (std::size_t i = 0; i < first.endings.size(); i++) {
    Ending& ending = second.endings[i];
    ending.iterations += first.endings[i].iterations;
    if (first.endings[i].reason == Reason::converged) continue;
    ending.reason = first.endings[i].reason;
    ending.true_residual = std::max(ending.true_residual, first.endings[i].true_residual);
  }
  return second;
}

SolveReport by_normal_error(const LinearOperator& k, Field& x, const Field& b, SolverSettings settings, Guess guess) {
  Field r = b;
  if (guess == Guess::given) { // solve for the correction to it
    r = b.like();
    k.apply(r, x);
    blas::axpbyz(r, 1, b, -1, r);
    settings.stop.source_norm2 = blas::norm2(b);
    const Mask empty = Mask::first(b.size()).where([&](int i) { return (*settings.stop.source_norm2)[i] == 0; });
    blas::zero(r, empty);
    blas::zero(x, empty);
  }
  Field y = b.like();
  SolveReport report = solve(Normal(k, Dagger::yes), y, r, settings);
  k.apply(guess == Guess::given ? r : x, y, {.dagger = Dagger::yes});
  if (guess == Guess::given) blas::axpy(x, 1, r);
  return report;
}

SolveReport by_route(const LinearOperator& k, Field& x, const Field& b, const Problem& problem,
                     const SolverSettings& settings, Guess guess) {
  if (problem.route == Route::direct)
    return problem.squared ? in_two_passes(k, x, b, settings) : solve(k, x, b, settings, guess);
  if (problem.route == Route::normal_error) return by_normal_error(k, x, b, settings, guess);
  if (problem.squared) return solve(Normal(k), x, b, settings, guess);
  Field source = b.like();
  k.apply(source, b, {.dagger = Dagger::yes});
  return solve(Normal(k), x, source, settings, guess);
}

} // namespace

SolveReport solve_dirac(const Action& action, Field& x, const Field& b, const Problem& problem,
                        const SolverSettings& settings, Guess guess) {
  const bool whole = b.shape().parities == 2;
  require(whole || problem.even_odd, "vectors of one parity need an even-odd form");
  require(!problem.squared || problem.route != Route::normal_error,
          "a squared equation cannot be solved by its normal error");
  require(!problem.squared || problem.route != Route::direct || guess == Guess::zero,
          "a squared equation that is solved in two passes takes no initial guess; solve its normal form instead");
  const auto with = [&](const LinearOperator& k, Field& solution, const Field& source) {
    if (problem.dagger == Dagger::yes) return by_route(Adjoint(k), solution, source, problem, settings, guess);
    return by_route(k, solution, source, problem, settings, guess);
  };
  if (!problem.even_odd) return with(FullOperator(action), x, b);
  const EvenOdd form = *problem.even_odd;
  if (!whole) return with(ReducedOperator(action, form), x, b);

  require(!problem.squared && problem.dagger == Dagger::no, "only M x = b can be reduced to one parity");
  Field kept = x.parity(form.parity);
  Field source = kept.like();
  action.reduce_source(source, b, form);
  SolveReport report = with(ReducedOperator(action, form), kept, source);
  action.complete_solution(x, b, form);
  return report;
}

} // namespace quiver
