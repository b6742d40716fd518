#include "solvers/batches.hpp"

#include "core/error.hpp"
#include "runtime/context.hpp"
#include "solvers/preconditioner.hpp"
#include "solvers/solve.hpp"

namespace quiver {
namespace {

// What is left of the device's total memory by all that the library holds.
double room_beside(const Field& like) {
  constexpr double usable = 0.9;               // the rest is for the driver, for sums and for the caller
  constexpr double copy_bytes_per_site = 1000; // of links and clover term, should the precision rise
  const Device& device = like.context().device;
  return usable * static_cast<double>(device.info().memory) - static_cast<double>(device.memory_use().live) -
         copy_bytes_per_site * like.lattice().volume();
}

double bytes_in(Format format, const Field& like) {
  return static_cast<double>(like.like(std::min(format, like.format()), 0).vector_bytes());
}

// As a share of a vector: one buffer to send from and two to receive in, for half spinors or for three layers.
double halo_share(const Field& like) {
  const Geometry& g = like.lattice().geometry();
  const double layers = like.shape().cell == 3 ? 3 : 0.5;
  double share = 0;
  for (int mu = 0; mu < 4; mu++) share += g.split[mu] ? 3 * 2 * layers / g.extent[mu] : 0;
  return share;
}

double inner_bytes(const Field& like, const SolverSettings& settings) {
  return settings.preconditioner ? settings.preconditioner->bytes(like) : 0;
}

int least_on_all_ranks(const Context& context, double count) {
  double negated = -count;
  context.comm.max({&negated, 1});
  return static_cast<int>(-negated);
}

int agreed(const Context& context, double fits) {
  const int most = context.options.max_batch > 0 ? context.options.max_batch : 1 << 30;
  return least_on_all_ranks(context, std::clamp<double>(fits, 1, most));
}

} // namespace

double room_on_all_ranks(const Field& like) {
  double negated = -room_beside(like);
  like.context().comm.max({&negated, 1});
  return -negated;
}

int most_resident(const Field& like) {
  constexpr double share = 0.4;
  return agreed(like.context(), share * room_beside(like) / (2 * static_cast<double>(like.vector_bytes())));
}

double bytes_per_source(const Field& like, const SolverSettings& settings, const OtherVectors& others, Format work) {
  constexpr int outer_vectors = 3; // the true residual, the sloppy one with the correction, and a scaled source
  const double vectors = outer_vectors + others.each + int{settings.deflation.has_value()} + halo_share(like);
  return vectors * bytes_in(like.format(), like) + work_vectors(settings) * bytes_in(work, like) +
         inner_bytes(like, settings);
}

// The precision may rise to that of the solution, so the work vectors are counted in it. GCR has many, and keeps fewer
// if it must.
int largest_batch(const Field& like, const SolverSettings& settings, const OtherVectors& others) {
  const double room = room_beside(like) - others.in_all * bytes_in(like.format(), like);
  const Format work = settings.method == Method::gcr ? settings.sloppy : like.format();
  return agreed(like.context(), room / bytes_per_source(like, settings, others, work));
}

int restart_length(const Field& r, const SolverSettings& settings) {
  if (r.format() <= settings.sloppy) return settings.krylov_size;
  constexpr int between_hops = 2;
  const double vector = bytes_in(r.format(), r);
  const double planned = settings.krylov_size * bytes_in(settings.sloppy, r) / vector;
  const double fits = ((room_beside(r) / r.size() - inner_bytes(r, settings)) / vector - between_hops) / 2;
  return least_on_all_ranks(r.context(), std::clamp<double>(std::max(planned, fits), 1, settings.krylov_size));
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
    for (Scalars* values : {&stop.relative, &stop.absolute, &stop.heavy_quark, &of_part.shifts})
      *values = slice(*values, first, size);
    if (stop.source_norm2) stop.source_norm2 = slice(*stop.source_norm2, first, size);
    const SolveReport part = solve_part(first, size, of_part);
    report.endings.insert(report.endings.end(), part.endings.begin(), part.endings.end());
  });
  return report;
}

} // namespace quiver
