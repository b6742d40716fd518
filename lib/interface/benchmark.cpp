#include "interface/benchmark.hpp"

#include "interface/guard.hpp"
#include "interface/operators.hpp"
#include "interface/translate.hpp"

namespace quiver {
namespace {

double halo_bytes(const Lattice& lattice) { return lattice.has_halos() ? lattice.halo_exchange().bytes_sent() : 0; }

// That of the hop with the median length.
HaloTimeline typical_timeline(const Lattice& lattice, const std::function<void()>& hop) {
  std::array<HaloTimeline, 9> samples;
  for (HaloTimeline& sample : samples) {
    hop(); // so that the timed one is queued behind work, as in a solver
    lattice.halo_exchange().time_next();
    hop();
    sample = lattice.halo_exchange().timeline();
  }
  std::ranges::sort(samples, {}, &HaloTimeline::surface_done);
  return samples[samples.size() / 2];
}

Timing measure(const Lattice& lattice, const std::function<void()>& call, int repeats) {
  Context& context = lattice.context();
  for (int warm_up = 0; warm_up < 2; warm_up++) call();
  context.device.synchronize();
  context.comm.barrier();

  const Timing before{0, context.profile.flops(), context.profile.bytes(), halo_bytes(lattice)};
  Event start;
  Event end;
  context.device.record(start);
  for (int i = 0; i < repeats; i++) call();
  context.device.record(end);
  return {end.seconds_since(start) / repeats, (context.profile.flops() - before.flops_per_call) / repeats,
          (context.profile.bytes() - before.bytes_per_call) / repeats,
          (halo_bytes(lattice) - before.halo_bytes_per_call) / repeats};
}

} // namespace

Timing time_operator(Benchmark benchmark, QudaInvertParam& param, QudaParity parity, int sources, int repeats) {
  Timing timing{};
  api::in_session(__func__, &param, [&](api::Session& session, QudaInvertParam& p) {
    require(sources >= 1 && repeats >= 1, "cannot time {} calls on {} sources", repeats, sources);
    const Quarks quarks = api::quarks_of(session, p);
    const api::NativeOperator native = benchmark == Benchmark::dslash
                                           ? api::hop_operator(quarks, p, parity)
                                           : api::mat_operator(quarks, p, benchmark == Benchmark::mat_dag_mat);
    Field in = quarks.new_vectors(native.parities, api::device_format(p.cuda_prec, "cuda_prec"), sources);
    Field out = in.like();
    fill_with_noise(in, 1);
    const auto call = [&] { native.apply(out, in); };
    timing = measure(in.lattice(), call, repeats);
    if (benchmark == Benchmark::dslash && in.lattice().has_halos())
      timing.timeline = typical_timeline(in.lattice(), call);
  });
  return timing;
}

} // namespace quiver
