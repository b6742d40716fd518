#include "quarks/quarks.hpp"

#include "dirac/laplace.hpp"
#include "dirac/staggered.hpp"
#include "dirac/wilson.hpp"
#include "gauge/smearing.hpp"
#include "gauge/transform.hpp"

namespace quiver {
namespace {

std::unique_ptr<FermionLinks> compressed(const GaugeField& field, Recon recon, LinkSigns signs = {}, int reach = 1) {
  auto links = std::make_unique<FermionLinks>(
      FermionLinks::with_signs(field, signs, reach, reach == 1 ? "links" : "long links"));
  for (const Format format : {Format::f64, Format::f32, Format::i16}) links->prefer(format, recon);
  return links;
}

Quarks staggered_on(std::unique_ptr<FermionLinks> links, std::unique_ptr<FermionLinks> long_links, double mass) {
  Quarks quarks;
  quarks.action = std::make_unique<Staggered>(*links, StaggeredSettings{mass, long_links.get()});
  quarks.links = std::move(links);
  quarks.long_links = std::move(long_links);
  quarks.residual_ratio = 2 * mass;
  return quarks;
}

} // namespace

Quarks wilson_quarks(const GaugeField& links, double kappa, std::optional<double> csw, int time_boundary, double mu) {
  Quarks quarks;
  if (csw) quarks.clover = std::make_unique<CloverField>(links, CloverCoefficients{kappa * *csw, kappa * *csw});
  quarks.links = compressed(links, Recon::r12, {.time_boundary = time_boundary});
  quarks.action = std::make_unique<Wilson>(
      *quarks.links, WilsonSettings{.kappa = kappa, .clover = quarks.clover.get(), .twist = 2 * kappa * mu});
  quarks.time_hop = 2 * kappa;
  return quarks;
}

Quarks mobius_quarks(const GaugeField& links, const MobiusSettings& settings, int time_boundary) {
  Quarks quarks;
  quarks.links = compressed(links, Recon::r12, {.time_boundary = time_boundary});
  quarks.action = std::make_unique<Mobius>(*quarks.links, settings);
  quarks.walls = std::make_unique<Walls>(*quarks.links, settings);
  return quarks;
}

Quarks laplace_quarks(const GaugeField& links, int directions) {
  Quarks quarks;
  quarks.links = compressed(links, Recon::r12);
  quarks.action = std::make_unique<Laplace>(*quarks.links, LaplaceSettings{0.5 / directions, directions});
  return quarks;
}

Quarks staggered_quarks(const GaugeField& links, double mass, int time_boundary) {
  return staggered_on(compressed(links, Recon::r13, {time_boundary, true}), nullptr, mass);
}

Quarks hisq_quarks(const GaugeField& links, double mass, int time_boundary) {
  const Lattice& lattice = links.lattice();
  GaugeField unitary(lattice, 2);
  make_fat_links(unitary, links, hisq_first_step.without_phases());
  project_to_u3(unitary);
  GaugeField fat(lattice);
  make_fat_links(fat, unitary, hisq_second_step.without_phases());
  GaugeField three_links(lattice, 3);
  make_long_links(three_links, unitary, hisq_second_step.naik);
  const LinkSigns signs{time_boundary, true};
  return staggered_on(std::make_unique<FermionLinks>(FermionLinks::with_signs(fat, signs, 1, "fat links")),
                      compressed(three_links, Recon::r13, signs, 3), mass);
}

} // namespace quiver
