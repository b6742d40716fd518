#include "solvers/solve.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"
#include "solvers/progress.hpp"

#include <cmath>

namespace quiver {
namespace {

struct MethodEntry {
  Method method;
  std::string_view name;
  void (*iterate)(Progress&);
};

constexpr std::array methods{
    MethodEntry{Method::cg, "CG", iterate_cg},
    MethodEntry{Method::bicgstab, "BiCGstab", iterate_bicgstab},
};

const MethodEntry& entry_of(Method method) { return *std::ranges::find(methods, method, &MethodEntry::method); }

// A source of ordinary size, so that residuals stay within the range of a float, and the powers of two that made it so.
struct Normalised {
  Field b;
  Scalars norm2;
  Scalars scale;
  Mask changed;
};

Normalised normalise(const Field& b) {
  Normalised n{b, blas::norm2(b), Scalars(b.size(), 1), {}};
  const int largest_step = b.format() == Format::f64 ? 500 : 120;
  const auto is_unusual = [&](int k) { return !(n.norm2[k] >= 0x1p-20 && n.norm2[k] <= 0x1p60); };
  n.changed = Mask::first(b.size()).where(is_unusual);
  if (!n.changed) return n;
  n.b = b.like(b.format(), 0);
  for (int k = 0; k < b.size(); k++) n.b.append(n.changed.has(k) ? b[k].like() : b[k]);
  // The first pass finds the norms that overflowed or underflowed when squared.
  for (int pass = 0; pass < 2; pass++) {
    const Mask unusual = n.changed.where(is_unusual);
    for (const int k : unusual) {
      const int wanted = n.norm2[k] == 0             ? largest_step
                         : std::isfinite(n.norm2[k]) ? -std::ilogb(n.norm2[k]) / 2
                                                     : -largest_step;
      n.scale[k] = std::ldexp(
          n.scale[k], pass == 0 || b.format() == Format::f64 ? std::clamp(wanted, -largest_step, largest_step) : 0);
    }
    blas::scaled_copy(n.b, n.scale, b, unusual);
    const Scalars norm2 = blas::norm2(n.b, unusual);
    for (const int k : unusual) n.norm2[k] = norm2[k];
  }
  for (const int k : n.changed) require(std::isfinite(n.norm2[k]), "source {} holds a NaN or an infinity", k);
  return n;
}

void announce(const Log& log, const SolverSettings& settings, const SolveReport& report) {
  const Stop& stop = settings.stop;
  for (int k = 0; const Ending& e : report.endings) {
    std::string line =
        fmt::format("{} iterations, L2 relative residual: iterated = {:e}, true = {:e} (requested = {:e})",
                    e.iterations, e.iterated_residual, e.true_residual, stop.relative[k]);
    if (stop.absolute[k] > 0) line += fmt::format(", absolute residual requested = {:e}", stop.absolute[k]);
    if (stop.heavy_quark[k] > 0)
      line += fmt::format(", heavy-quark residual = {:e} (requested = {:e})", e.heavy_quark, stop.heavy_quark[k]);
    if (report.endings.size() > 1) line += fmt::format(" (source {})", k);
    if (e.reason == Reason::converged)
      log.print(Verbosity::summarize, fmt::format("{}: Convergence at {}", name_of(settings.method), line));
    else
      log.warn(fmt::format("{}: not converged: {} after {}", name_of(settings.method), name_of(e.reason), line));
    k++;
  }
}

} // namespace

std::string_view name_of(Method method) { return entry_of(method).name; }

std::string_view name_of(Reason reason) {
  constexpr std::array<std::string_view, 5> names{"converged", "reached the iteration limit", "stalled", "broke down",
                                                  "found the operator not positive"};
  return names.at(static_cast<std::size_t>(reason));
}

SolveReport solve(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings, Guess guess) {
  require_same_shape(x, b, "solve");
  require(x.size() == b.size() && x.format() == b.format(), "solve: {} solutions in {} precision for {} sources in {}",
          x.size(), name_of(x.format()), b.size(), name_of(b.format()));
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
  announce(b.context().log, settings, report);
  return report;
}

} // namespace quiver
