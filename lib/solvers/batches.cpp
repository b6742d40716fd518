#include "solvers/batches.hpp"

#include "runtime/context.hpp"
#include "solvers/preconditioner.hpp"
#include "solvers/solve.hpp"

namespace quiver {

int largest_batch(const Field& like, const SolverSettings& settings, int held, int own) {
  constexpr double usable = 0.85;
  constexpr double operator_bytes_per_site = 3500; // links and clover term, in all their formats
  constexpr int outer_vectors = 5;                 // true residual, correction, and sources on the way to the solver
  constexpr int operator_vectors = 3;              // the residual, and what lies between hops
  const Context& context = like.context();
  const auto outer = static_cast<double>(like.vector_bytes());
  const auto sloppy = static_cast<double>(like.like(std::min(settings.sloppy, like.format()), 0).vector_bytes());
  const double room = usable * static_cast<double>(context.device.info().memory) -
                      operator_bytes_per_site * 2 * like.lattice().half_volume() - held * outer;
  const int sloppy_vectors =
      operator_vectors + work_vectors(settings) + (settings.preconditioner ? settings.preconditioner->vectors() : 0);
  double negated = -std::clamp(room / ((outer_vectors + own) * outer + sloppy_vectors * sloppy), 1.0, 1e9);
  if (context.options.max_batch > 0) negated = std::max<double>(negated, -context.options.max_batch);
  context.comm.max({&negated, 1});
  const int most = static_cast<int>(-negated);
  return settings.method == Method::block_cg ? std::min(most, largest_block) : most;
}

Scalars slice(const Scalars& values, int first, int count) {
  Scalars part(count, 0);
  for (int k = 0; k < count; k++) part[k] = values[first + k];
  return part;
}

SolveReport in_batches(const Field& x, const SolverSettings& settings,
                       const std::function<SolveReport(int, int, const SolverSettings&)>& solve_part) {
  const int most = x.size() > 1 ? largest_batch(x, settings, 2 * x.size(), 0) : 1;
  SolveReport report;
  for (int first = 0, parts = (x.size() + most - 1) / most; parts > 0; parts--) {
    const int count = (x.size() - first + parts - 1) / parts;
    SolverSettings of_part = settings;
    Stop& stop = of_part.stop;
    for (Scalars* values : {&stop.relative, &stop.absolute, &stop.heavy_quark}) *values = slice(*values, first, count);
    if (stop.source_norm2) stop.source_norm2 = slice(*stop.source_norm2, first, count);
    const SolveReport part = solve_part(first, count, of_part);
    report.endings.insert(report.endings.end(), part.endings.begin(), part.endings.end());
    first += count;
  }
  return report;
}

} // namespace quiver
