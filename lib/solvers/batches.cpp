#include "solvers/batches.hpp"

#include "core/error.hpp"
#include "runtime/context.hpp"
#include "solvers/preconditioner.hpp"
#include "solvers/solve.hpp"

namespace quiver {
namespace {

// What the operator leaves of the device's memory.
double room_beside(const Field& like) {
  constexpr double usable = 0.85;
  constexpr double operator_bytes_per_site = 3500; // links and clover term, in all their formats
  return usable * static_cast<double>(like.context().device.info().memory) -
         operator_bytes_per_site * 2 * like.lattice().half_volume();
}

int agreed(const Context& context, double fits) {
  const int most = context.options.max_batch > 0 ? context.options.max_batch : 1 << 30;
  double negated = -std::clamp<double>(fits, 1, most);
  context.comm.max({&negated, 1});
  return static_cast<int>(-negated);
}

} // namespace

int most_resident(const Field& like) {
  constexpr double share = 0.4;
  return agreed(like.context(), share * room_beside(like) / (2 * static_cast<double>(like.vector_bytes())));
}

int largest_batch(const Field& like, const SolverSettings& settings, std::size_t held) {
  constexpr int outer_vectors = 5;    // true residual, correction, and sources on the way to the solver
  constexpr int operator_vectors = 3; // the residual, and what lies between hops
  const int sloppy_vectors =
      operator_vectors + work_vectors(settings) + (settings.preconditioner ? settings.preconditioner->vectors() : 0);
  const std::size_t each = outer_vectors * like.vector_bytes() +
                           sloppy_vectors * like.like(std::min(settings.sloppy, like.format()), 0).vector_bytes();
  const int most = agreed(like.context(), (room_beside(like) - static_cast<double>(held)) / static_cast<double>(each));
  return settings.method == Method::block_cg ? std::min(most, largest_block) : most;
}

Scalars slice(const Scalars& values, int first, int count) {
  Scalars part(count, 0);
  for (int k = 0; k < count; k++) part[k] = values[first + k];
  return part;
}

void in_parts(int count, int most, const std::function<void(int, int)>& work) {
  if (count <= most) return work(0, count);
  for (int first = 0, parts = (count + most - 1) / most; parts > 0; parts--) {
    const int size = (count - first + parts - 1) / parts;
    try {
      work(first, size);
    } catch (const Error& error) {
      fail("counting from source {} of the batch: {}", first, error.what());
    }
    first += size;
  }
}

SolveReport in_parts(int count, int most, const SolverSettings& settings,
                     const std::function<SolveReport(int, int, const SolverSettings&)>& solve_part) {
  SolveReport report;
  in_parts(count, most, [&](int first, int size) {
    SolverSettings of_part = settings;
    Stop& stop = of_part.stop;
    for (Scalars* values : {&stop.relative, &stop.absolute, &stop.heavy_quark}) *values = slice(*values, first, size);
    if (stop.source_norm2) stop.source_norm2 = slice(*stop.source_norm2, first, size);
    const SolveReport part = solve_part(first, size, of_part);
    report.endings.insert(report.endings.end(), part.endings.begin(), part.endings.end());
  });
  return report;
}

} // namespace quiver
