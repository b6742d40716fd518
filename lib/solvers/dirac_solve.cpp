#include "solvers/dirac_solve.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"
#include "solvers/batches.hpp"
#include "solvers/solve.hpp"

namespace quiver {
namespace {

SolveReport with_history(const LinearOperator& matrix, Field& x, const Field& b, const Problem& problem,
                         const SolverSettings& settings, Guess guess) {
  if (problem.guess_from_history)
    guess = problem.history->guess(matrix, needs_hermitian(settings.method), x, b) ? Guess::given : Guess::zero;
  SolveReport report = solve_quietly(matrix, x, b, settings, guess);
  if (problem.keep_in_history) problem.history->remember(x, *problem.keep_in_history);
  return report;
}

SolveReport in_two_passes(const LinearOperator& k, Field& x, const Field& b, const Problem& problem,
                          const SolverSettings& settings) {
  Field y = b.like();
  const SolveReport first = solve_quietly(Adjoint(k), y, b, settings);
  SolveReport second = with_history(k, x, y, problem, settings, Guess::zero);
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
  SolveReport report = solve_quietly(Normal(k, Dagger::yes), y, r, settings);
  k.apply(guess == Guess::given ? r : x, y, {.dagger = Dagger::yes});
  if (guess == Guess::given) blas::axpy(x, 1, r);
  return report;
}

SolveReport by_route(const LinearOperator& k, Field& x, const Field& b, const Problem& problem,
                     const SolverSettings& settings, Guess guess) {
  if (problem.route == Route::direct)
    return problem.squared ? in_two_passes(k, x, b, problem, settings)
                           : with_history(k, x, b, problem, settings, guess);
  if (problem.route == Route::normal_error) return by_normal_error(k, x, b, settings, guess);
  if (problem.squared) return with_history(Normal(k), x, b, problem, settings, guess);
  Field source = b.like();
  k.apply(source, b, {.dagger = Dagger::yes});
  return with_history(Normal(k), x, source, problem, settings, guess);
}

SolveReport reduce_and_solve(const Action& action, Field& x, const Field& b, const Problem& problem,
                             const SolverSettings& settings, Guess guess) {
  const auto with = [&](const LinearOperator& k, Field& solution, const Field& source) {
    if (problem.dagger == Dagger::yes) return by_route(Adjoint(k), solution, source, problem, settings, guess);
    return by_route(k, solution, source, problem, settings, guess);
  };
  if (!problem.even_odd) return with(FullOperator(action), x, b);
  const EvenOdd form = *problem.even_odd;
  if (b.shape().parities == 1) return with(ReducedOperator(action, form), x, b);

  Field kept = x.parity(form.parity);
  Field source = kept.like();
  action.reduce_source(source, b, form);
  SolveReport report = with(ReducedOperator(action, form), kept, source);
  action.complete_solution(x, b, form);
  return report;
}

// A block gains once it has resolved the low modes. They number about the volume, and CG alone needs about 1 / mass
// iterations, so that happens in time if volume * mass / sources is small.
bool block_wins(const Field& b, const SolverSettings& settings) {
  constexpr int fewest_sources = 4;
  constexpr double heaviest = 0.02;
  constexpr double most_modes = 1000;
  const double mass = std::abs(settings.quark_mass.value_or(HUGE_VAL));
  const auto volume = static_cast<double>(volume_of(b.lattice().global()));
  return b.size() >= fewest_sources && mass <= heaviest &&
         volume * mass <= most_modes * std::min(b.size(), largest_block);
}

SolverSettings with_block_if_faster(const Field& b, SolverSettings settings) {
  if (settings.method == Method::cg && b.size() > 1 && b.format() >= Format::f32 &&
      b.context().options.use.block.value_or(!settings.deflation && block_wins(b, settings)))
    settings.method = Method::block_cg;
  if (settings.method == Method::block_cg) settings.sloppy = std::max(settings.sloppy, Format::f32);
  return settings;
}

} // namespace

SolveReport solve_dirac(const Action& action, Field& x, const Field& b, const Problem& problem,
                        const SolverSettings& settings, Guess guess) {
  const bool whole = b.shape().parities == 2;
  require(whole || problem.even_odd, "vectors of one parity need an even-odd form");
  require(!whole || !problem.even_odd || (!problem.squared && problem.dagger == Dagger::no),
          "only M x = b can be reduced to one parity");
  require(!problem.squared || problem.route != Route::normal_error,
          "a squared equation cannot be solved by its normal error");
  require(!problem.squared || problem.route != Route::direct || guess == Guess::zero,
          "a squared equation that is solved in two passes takes no initial guess; solve its normal form instead");
  require(!(problem.guess_from_history || problem.keep_in_history) ||
              (problem.history != nullptr && problem.route != Route::normal_error),
          "a chronological guess needs a history, and does not go with a solve by the normal error");
  require(x.size() == b.size(), "solve: {} solutions for {} sources", x.size(), b.size());

  const SolverSettings chosen = with_block_if_faster(b, settings);
  const Field iterated = whole && problem.even_odd ? b.parity(Parity::even) : b;
  const std::size_t held = 2 * b.vector_bytes() * b.size() +
                           (settings.deflation ? settings.deflation->vectors * iterated.vector_bytes() : 0);
  const int most = b.size() > 1 ? largest_batch(iterated, chosen, held) : 1;
  SolveReport report = in_parts(b.size(), most, chosen, [&](int first, int count, const SolverSettings& of_part) {
    Field part = x.part(first, count);
    return reduce_and_solve(action, part, b.part(first, count), problem, of_part, guess);
  });
  if (settings.announced) announce(b.context().log, name_of(chosen.method), settings.stop, report);
  return report;
}

} // namespace quiver
