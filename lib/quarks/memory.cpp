#include "quarks/memory.hpp"

#include "quarks/passes.hpp"
#include "quarks/to_settings.hpp"
#include "solvers/batches.hpp"

namespace quiver {

double operator_bytes_per_site(const OperatorSpec& quarks) {
  constexpr double all_formats = 8 + 4 + 2;
  const OperatorTraits traits = traits_of(quarks);
  const int fields = traits.reach > 1 ? 2 : 1;
  return 4 * (fields * 18 * 8 + traits.link_reals * all_formats) + (quarks.has_clover() ? 2 * 72 * all_formats : 0);
}

SolverMemory solver_memory(const OperatorSpec& quarks, const SolverSpec& asked, const Lattice& lattice) {
  const OperatorTraits traits = traits_of(quarks);
  const SolverSpec spec = resolved(asked, traits);
  const Field iterated(lattice, traits.shape.with_parities(spec.even_odd ? 1 : 2), spec.precision, 0);
  const auto bytes_of = [&](int parities, Format format) {
    return static_cast<double>(Field(lattice, traits.shape.with_parities(parities), format, 0).vector_bytes());
  };
  const int parities = iterated.shape().parities;
  const int held = spec.bound == Bound::whole_equation ? vectors_of_passes : 2;
  SolverSettings settings = settings_of(spec, traits, lattice.context());
  if (spec.deflation.modes > 0) settings.deflation.emplace();
  const OtherVectors others = other_vectors(problem_of(spec, traits), settings, spec.parities == 2);
  SolverMemory memory{spec.deflation.modes * bytes_of(parities, spec.deflation.format) +
                          others.in_all * bytes_of(parities, spec.precision),
                      held * bytes_of(spec.parities, spec.precision) +
                          bytes_per_source(iterated, settings, others, settings.sloppy)};
  if (spec.multigrid) {
    const mg::SiteShape site = traits.shape.cell == 3 ? mg::colour_site : mg::spinor_site;
    const mg::Settings levels = completed(spec.multigrid->settings, lattice, site);
    memory.kept += peak_bytes(levels, lattice.local(), site);
    memory.per_source += cycle_bytes(levels, lattice.local(), site);
  }
  return memory;
}

} // namespace quiver
