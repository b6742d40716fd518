// How a solve ended, in words.
#include "solvers/solve.hpp"

#include <fmt/format.h>

namespace quiver {

std::string_view name_of(Reason reason) {
  constexpr std::array<std::string_view, 5> names{"converged", "reached the iteration limit", "stalled", "broke down",
                                                  "found the operator not positive"};
  return names.at(static_cast<std::size_t>(reason));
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

} // namespace quiver
