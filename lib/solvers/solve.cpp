#include "solvers/solve.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"
#include "solvers/normalise.hpp"
#include "solvers/progress.hpp"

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
}

} // namespace

std::string_view name_of(Method method) { return entry_of(method).name; }
bool needs_hermitian(Method method) { return entry_of(method).hermitian; }

std::string_view name_of(Reason reason) {
  constexpr std::array<std::string_view, 5> names{"converged", "reached the iteration limit", "stalled", "broke down",
                                                  "found the operator not positive"};
  return names.at(static_cast<std::size_t>(reason));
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
    if (e.reason == Reason::converged)
      log.print(Verbosity::summarize, fmt::format("{}: Convergence at {}", solver, line));
    else
      log.warn(fmt::format("{}: not converged: {} after {}", solver, name_of(e.reason), line));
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
  Progress progress(matrix, x, source.b, scaled, guess, systems);
  do entry_of(settings.method).iterate(progress);
  while (progress.raise_precision());
  SolveReport report = progress.report();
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
