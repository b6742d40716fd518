#include "solvers/solve.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "eigen/deflation.hpp"
#include "runtime/context.hpp"
#include "solvers/normalise.hpp"
#include "solvers/progress.hpp"

#include <climits>

namespace quiver {
namespace {

struct MethodEntry {
  Method method;
  std::string_view name;
  void (*iterate)(Progress&);
  bool hermitian;
  int vectors;
  int vectors_per_step = 0; // times krylov_size
};

constexpr std::array methods{
    MethodEntry{Method::cg, "CG", iterate_cg, true, 1 + cg_directions},
    MethodEntry{Method::pcg, "PCG", iterate_pcg, true, 3},
    MethodEntry{Method::block_cg, "Block CG", iterate_block_cg, true, 5},
    MethodEntry{Method::cgne, "CGNE", iterate_cgne, false, 3},
    MethodEntry{Method::cgnr, "CGNR", iterate_cgnr, false, 4},
    MethodEntry{Method::ca_cg, "CA-CG", iterate_s_step, true, 0, 4},
    MethodEntry{Method::ca_cgne, "CA-CGNE", iterate_s_step, false, 0, 6},
    MethodEntry{Method::ca_cgnr, "CA-CGNR", iterate_s_step, false, 0, 4},
    MethodEntry{Method::bicgstab, "BiCGstab", iterate_bicgstab, false, 3},
    MethodEntry{Method::bicgstab_l, "BiCGstab-L", iterate_bicgstab_l, false, 1, 2},
    MethodEntry{Method::gcr, "GCR", iterate_gcr, false, 0, 2},
    MethodEntry{Method::ca_gcr, "CA-GCR", iterate_s_step, false, 0, 2},
    MethodEntry{Method::mr, "MR", iterate_mr, false, 1},
};

const MethodEntry& entry_of(Method method) { return *std::ranges::find(methods, method, &MethodEntry::method); }

void require_matching(const Field& x, const Field& b, const SolverSettings& settings) {
  require_same_shape(x, b, "solve");
  require(x.size() == b.size() && x.format() == b.format(), "solve: {} solutions in {} precision for {} sources in {}",
          x.size(), name_of(x.format()), b.size(), name_of(b.format()));
  require(settings.krylov_size > 0, "solve: the Krylov size is {}; it must be positive", settings.krylov_size);
  require(!settings.deflation || entry_of(settings.method).hermitian, "solve: {} cannot be deflated; choose CG",
          name_of(settings.method));
}

SolveReport run_method(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                       Guess guess, const Mask& systems) {
  Progress progress(matrix, x, b, settings, guess, systems);
  do entry_of(settings.method).iterate(progress);
  while (progress.raise_precision());
  return progress.report();
}

// Inexact vectors and rounding errors leave a little of the low modes in the residual, and the method slows down once
// it has come down to that. So the way to the goal is cut into equal stages, and each starts with a deflation
// (Stathopoulos and Orginos, SIAM J. Sci. Comput. 32, 2010). If a stage takes far longer than it should, the method is
// finding the low modes itself and would forget them at each new start, so it goes the rest of the way in one.
SolveReport run_deflated(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                         Guess guess, const Mask& systems) {
  const Deflation space = settings.deflation->space(matrix, b);
  const Scalars bb = settings.stop.source_norm2.value_or(0);
  Field r = b.like();
  const auto measure = [&](const Mask& live) {
    matrix.apply(r, x, {live});
    return blas::axpbyz_norm(r, 1, b, -1, r, live);
  };
  if (guess == Guess::zero) blas::zero(x, systems), blas::copy(r, b, systems);
  const Scalars rr = guess == Guess::zero ? blas::norm2(b, systems) : measure(systems);

  constexpr double shortest_stage = 0.01; // beyond it, starting again loses more than it gains
  const double restart =
      std::clamp(std::max(settings.deflation->restart, space.leak()), epsilon(b.format()), shortest_stage);
  Scalars first(b.size(), 0);
  Scalars fall(b.size(), 1); // in each stage
  PerSource<int> stages(b.size(), 0);
  for (const int k : systems) {
    first[k] = std::sqrt(rr[k] / bb[k]);
    const double way = goal_of(settings.stop, k, bb[k], b.format()) / first[k];
    if (!(way > 0 && way < 1) || settings.stop.max_iterations == 0) continue;
    stages[k] = std::max(1, static_cast<int>(std::ceil(std::log(way) / std::log(restart))));
    fall[k] = std::pow(way, 1.0 / stages[k]);
  }

  PerSource<int> spent(b.size(), 0);
  const auto run = [&](const Stop& stop, const Mask& live) {
    const int before = std::ranges::max(spent);
    SolverSettings stage = settings;
    stage.stop = stop;
    stage.stop.max_iterations = std::min(stop.max_iterations, settings.stop.max_iterations - before);
    if (settings.on_iteration) stage.on_iteration = [&](int n, double now) { settings.on_iteration(before + n, now); };
    SolveReport report = run_method(matrix, x, b, stage, Guess::given, live);
    for (const int k : live) {
      report.endings[k].iterations = spent[k] += report.endings[k].iterations;
      report.endings[k].first_residual = first[k];
    }
    return report;
  };
  space.correct(x, r, systems.where([&](int k) { return stages[k] > 0; }));
  const int longest_stage = space.most_iterations(matrix, restart);
  Scalars target = first;
  for (int done = 1; const Mask early = systems.where([&](int k) { return stages[k] > done; }); done++) {
    target = target * fall;
    const SolveReport report = run({.relative = target, .max_iterations = longest_stage, .source_norm2 = bb}, early);
    for (const int k : early)
      if (report.endings[k].reason != Reason::converged) stages[k] = 0;
    if (early.where([&](int k) { return stages[k] == 0 && spent[k] < settings.stop.max_iterations; }) &&
        longest_stage < INT_MAX)
      b.context().log.warn_once("stale deflation", "The deflation space is too far from this operator's low modes to "
                                                   "save iterations; compute a new one if more such solves follow");
    const Mask going_on = early.where([&](int k) { return stages[k] > 0; });
    if (going_on) measure(going_on), space.correct(x, r, going_on);
  }
  return run(settings.stop, systems);
}

} // namespace

std::string_view name_of(Method method) { return entry_of(method).name; }
bool needs_hermitian(Method method) { return entry_of(method).hermitian; }

std::string_view name_of(Reason reason) {
  constexpr std::array<std::string_view, 5> names{"converged", "reached the iteration limit", "stalled", "broke down",
                                                  "found the operator not positive"};
  return names.at(static_cast<std::size_t>(reason));
}

double goal_of(const Stop& stop, int k, double bb, Format format) {
  double goal = HUGE_VAL;
  for (const double target : {stop.relative[k], stop.absolute[k] / std::sqrt(bb), stop.heavy_quark[k]})
    if (target > 0) goal = std::min(goal, target);
  return std::max(std::isfinite(goal) ? goal : 0, epsilon(format));
}

int work_vectors(const SolverSettings& settings) {
  const MethodEntry& entry = entry_of(settings.method);
  return entry.vectors + entry.vectors_per_step * settings.krylov_size;
}

void announce(const Log& log, std::string_view solver, const Stop& stop, const SolveReport& report,
              std::string_view item) {
  for (int k = 0; const Ending& e : report.endings) {
    std::string line =
        fmt::format("{} iterations, L2 relative residual: iterated = {:e}, true = {:e} (requested = {:e})",
                    e.iterations, e.iterated_residual, e.true_residual, stop.relative[k]);
    if (stop.absolute[k] > 0) line += fmt::format(", absolute residual requested = {:e}", stop.absolute[k]);
    if (stop.heavy_quark[k] > 0)
      line += fmt::format(", heavy-quark residual = {:e} (requested = {:e})", e.heavy_quark, stop.heavy_quark[k]);
    if (report.endings.size() > 1) line += fmt::format(" ({} {})", item, k);
    const std::string_view name = e.in_block ? name_of(Method::block_cg) : solver;
    if (e.reason == Reason::converged)
      log.print(Verbosity::summarize, fmt::format("{}: Convergence at {}", name, line));
    else
      log.warn(fmt::format("{}: not converged: {} after {}", name, name_of(e.reason), line));
    k++;
  }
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
  entry_of(settings.method).iterate(progress);
}

} // namespace quiver
