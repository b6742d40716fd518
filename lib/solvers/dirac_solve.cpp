#include "solvers/dirac_solve.hpp"

#include "core/error.hpp"
#include "runtime/context.hpp"
#include "solvers/batches.hpp"
#include "solvers/block_choice.hpp"
#include "solvers/indirect.hpp"
#include "solvers/solve.hpp"

namespace quiver {
namespace {

SolveReport from_history(const LinearOperator& matrix, Field& x, const Field& b, const History* history,
                         const SolverSettings& settings, Guess guess) {
  if (history != nullptr)
    guess = history->guess(matrix, needs_hermitian(settings.method), x, b) ? Guess::given : Guess::zero;
  return solve_fastest(matrix, x, b, settings, guess);
}

SolveReport by_route(const LinearOperator& k, Field& x, const Field& b, const Problem& problem,
                     const SolverSettings& settings, Guess guess) {
  const History* const history = problem.guess_from_history ? problem.history : nullptr;
  if (problem.route == Route::direct)
    return problem.squared ? solve_in_two_passes(k, x, b, settings, history)
                           : from_history(k, x, b, history, settings, guess);
  if (problem.route == Route::normal_error) return solve_by_normal_error(k, x, b, settings, guess);
  if (problem.squared) return from_history(Normal(k), x, b, history, settings, guess);
  Field source = b.like();
  k.apply(source, b, {.dagger = Dagger::yes});
  return from_history(Normal(k), x, source, history, settings, guess);
}

SolveReport reduce_and_solve(const DiracOperator& action, Field& x, const Field& b, const Problem& problem,
                             const SolverSettings& settings, Guess guess) {
  const auto with = [&](const LinearOperator& k, Field& solution, const Field& source) {
    SolveReport report = problem.dagger == Dagger::yes
                             ? by_route(Adjoint(k), solution, source, problem, settings, guess)
                             : by_route(k, solution, source, problem, settings, guess);
    if (problem.keep_in_history) problem.history->remember(solution, *problem.keep_in_history);
    return report;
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

std::optional<Interval> spectrum_of(const DiracOperator& action, const Problem& problem) {
  return problem.even_odd.has_value() == (problem.route == Route::direct) ? action.reduced_spectrum() : std::nullopt;
}

// The vectors that are held for each source on the way to the solver, and between the halves of a normal operator.
int route_vectors(const Problem& problem, bool whole) {
  const int of_route = problem.route == Route::normal_error || problem.squared ? 4
                       : problem.route == Route::normal                        ? 2
                                                                               : 0;
  // Between the hops of an even-odd operator lies a vector of its own.
  return of_route + int{problem.even_odd.has_value()} + int{whole && problem.even_odd};
}

// Those that the batch as a whole adds to the device.
int shared_vectors(const Problem& problem, const SolverSettings& settings) {
  const int kept = problem.keep_in_history ? problem.keep_in_history->most : 0;
  const int held = problem.history != nullptr ? problem.history->size() : 0;
  return (settings.deflation ? settings.deflation->vectors : 0) + std::max(kept - held, 0) +
         (problem.guess_from_history ? 2 * std::max(kept, held) : 0);
}

// An operator copies its links and its clover term to a format at first use. Once it has, they count as resident.
void make_copies(const DiracOperator& action, const Field& like, const Problem& problem, Format format) {
  Field out = like.like(format, 1);
  const Field in = out.like();
  const Apply none{Mask{}};
  problem.even_odd ? action.reduced(out, in, *problem.even_odd, none) : action.full(out, in, none);
}

int batch_size(const DiracOperator& action, const Field& b, const Problem& problem, const SolverSettings& settings) {
  if (b.size() <= 1) return 1;
  const bool whole = b.shape().parities == 2;
  const Field iterated = whole && problem.even_odd ? b.parity(Parity::even) : b;
  for (const Format format : {b.format(), std::min(settings.sloppy, b.format())})
    make_copies(action, iterated, problem, format);
  return largest_batch(iterated, settings, other_vectors(problem, settings, whole));
}

} // namespace

OtherVectors other_vectors(const Problem& problem, const SolverSettings& settings, bool whole) {
  return {route_vectors(problem, whole), shared_vectors(problem, settings)};
}

SolveReport solve_dirac(const DiracOperator& action, Field& x, const Field& b, const Problem& problem,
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

  SolverSettings chosen = settings;
  chosen.spectrum = spectrum_of(action, problem);
  const int most = batch_size(action, b, problem, chosen);
  SolveReport report = in_parts(b.size(), most, chosen, [&](int first, int count, const SolverSettings& of_part) {
    Field part = x.part(first, count);
    return reduce_and_solve(action, part, b.part(first, count), problem, of_part, guess);
  });
  if (settings.announced) announce(b.context().log, name_of(chosen.method), settings.stop, report);
  return report;
}

} // namespace quiver
