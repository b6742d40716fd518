#include "solvers/iteration_time.hpp"

#include "runtime/context.hpp"

namespace quiver {
namespace {

// For each site of a HISQ lattice.
struct SiteTimes {
  double links; // which a batch reads once
  double cg_source;
  double block_source;
  double block_pair; // of sources
};

struct MachineTimes {
  // Whatever the volume.
  double launches;
  double host_sums;
  double block_algebra;
  double messages; // on several ranks
  SiteTimes half;
  SiteTimes single;
  SiteTimes full;
};

// From the hops and the whole calls on an H100 in docs/performance.md. Blocks never run in half precision.
constexpr MachineTimes gpu_times{
    1e4, 3e4, 1.6e5, 8e4, {0.122, 0.088, 0, 0}, {0.293, 0.107, 0.107, 0.0016}, {0.55, 0.24, 0.235, 0.003}};
// Arithmetic sets these, and half precision does its own in single.
constexpr MachineTimes host_times{0, 0, 0, 0, {0, 200, 0, 0}, {0, 200, 200, 20}, {0, 320, 320, 32}};

const MachineTimes& times_of(const Context& context) { return context.device.info().is_gpu ? gpu_times : host_times; }

} // namespace

double launch_time(const Context& context) {
  const MachineTimes& machine = times_of(context);
  return machine.launches + (context.comm.size() > 1 ? machine.messages : 0);
}

double iteration_time(const Field& like, const Plan& plan, int sources, Sums sums) {
  constexpr double wilson_over_hisq = 2;
  const MachineTimes& machine = times_of(like.context());
  const SiteTimes& site = plan.format == Format::i16   ? machine.half
                          : plan.format == Format::f32 ? machine.single
                                                       : machine.full;
  const double sites =
      (like.shape().cell == 3 ? 1 : wilson_over_hisq) * like.shape().slices() * like.lattice().volume();
  const double wait = launch_time(like.context());
  if (plan.block == 1)
    return wait + (sums == Sums::reach_host ? machine.host_sums : 0) + sites * (site.links + sources * site.cg_source);
  const double of_block = wait + machine.host_sums + machine.block_algebra +
                          sites * (site.links + plan.block * (site.block_source + plan.block * site.block_pair));
  return of_block * sources / plan.block;
}

} // namespace quiver
