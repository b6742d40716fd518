#include "solvers/solve.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"
#include "solvers/methods.hpp"
#include "solvers/normalise.hpp"

namespace quiver {
namespace {

void require_matching(const Field& x, const Field& b, const SolverSettings& settings) {
  require_same_shape(x, b, "solve");
  require(x.size() == b.size() && x.format() == b.format(), "solve: {} solutions in {} precision for {} sources in {}",
          x.size(), name_of(x.format()), b.size(), name_of(b.format()));
  require(settings.krylov_size > 0, "solve: the Krylov size is {}; it must be positive", settings.krylov_size);
  require(!settings.deflation || needs_hermitian(settings.method), "solve: {} cannot be deflated; choose CG",
          name_of(settings.method));
}

} // namespace

double goal_of(const Stop& stop, int k, double bb, Format format) {
  double goal = HUGE_VAL;
  for (const double target : {stop.relative[k], stop.absolute[k] / std::sqrt(bb), stop.heavy_quark[k]})
    if (target > 0) goal = std::min(goal, target);
  return std::max(std::isfinite(goal) ? goal : 0, epsilon(format));
}

SolveReport solve_quietly(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                          Guess guess) {
  require_matching(x, b, settings);
  const NamedRange range("solve");
  const Normalised source = normalise(b);
  SolverSettings scaled = settings;
  scaled.stop.absolute = settings.stop.absolute * source.scale;
  scaled.stop.source_norm2 =
      settings.stop.source_norm2 ? *settings.stop.source_norm2 * source.scale * source.scale : source.norm2;

  const Mask systems = Mask::first(b.size()).where([&](int k) { return source.norm2[k] > 0; });
  const Mask rescaled = source.changed.where([&](int k) { return systems.has(k); });
  if (guess == Guess::given) blas::ax(x, source.scale, rescaled);
  SolveReport report = (settings.deflation ? run_deflated : run_method)(matrix, x, source.b, scaled, guess, systems);
  blas::ax(x, 1 / source.scale, rescaled);
  blas::zero(x, Mask::first(b.size()).without(systems));
  return report;
}

SolveReport solve(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings, Guess guess) {
  SolveReport report = solve_quietly(matrix, x, b, settings, guess);
  announce(b.context().log, name_of(settings.method), settings.stop, report);
  return report;
}

void solve_roughly(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                   const Live& live) {
  require_matching(x, b, settings);
  const Scalars bb = blas::norm2(b, live);
  SolverSettings inner = settings;
  inner.rough = true;
  inner.sloppy = b.format();
  inner.reliable_delta = 0;
  inner.stop.source_norm2 = bb;
  const Mask wanted = members(live, b.size());
  const Mask systems = wanted.where([&](int k) { return std::isnormal(bb[k]); });
  blas::zero(x, wanted.without(systems));
  Progress progress(matrix, x, b, inner, Guess::zero, systems);
  iterate_method(progress);
}

} // namespace quiver
