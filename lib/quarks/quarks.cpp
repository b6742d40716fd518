#include "quarks/quarks.hpp"

#include "dirac/laplace.hpp"
#include "dirac/staggered.hpp"
#include "dirac/wilson.hpp"
#include "gauge/smearing.hpp"
#include "gauge/transform.hpp"

namespace quiver {
namespace {

std::unique_ptr<Links> compressed(GaugeField field, Recon recon, LinkFactors factors = {}, int reach = 1) {
  auto links = std::make_unique<Links>(std::move(field), factors, reach, reach == 1 ? "links" : "long links");
  for (const Format format : {Format::f64, Format::f32, Format::i16}) links->prefer(format, recon);
  return links;
}

Quarks staggered_on(std::unique_ptr<Links> links, std::unique_ptr<Links> long_links, double mass) {
  Quarks quarks;
  quarks.action = std::make_unique<Staggered>(*links, StaggeredSettings{mass, long_links.get()});
  quarks.links = std::move(links);
  quarks.long_links = std::move(long_links);
  quarks.residual_ratio = 2 * mass;
  return quarks;
}

} // namespace

Quarks wilson_quarks(GaugeField links, double kappa, std::optional<double> csw, int time_boundary, double mu) {
  multiply_by_signs(links, {.time_boundary = time_boundary});
  Quarks quarks;
  if (csw) quarks.clover = std::make_unique<CloverField>(links, CloverCoefficients{kappa * *csw, kappa * *csw});
  quarks.links = compressed(std::move(links), Recon::r12, {.time_boundary = time_boundary});
  quarks.action = std::make_unique<Wilson>(
      *quarks.links, WilsonSettings{.kappa = kappa, .clover = quarks.clover.get(), .twist = 2 * kappa * mu});
  quarks.time_hop = 2 * kappa;
  return quarks;
}

Quarks mobius_quarks(GaugeField links, const MobiusSettings& settings, int time_boundary) {
  multiply_by_signs(links, {.time_boundary = time_boundary});
  Quarks quarks;
  quarks.links = compressed(std::move(links), Recon::r12, {.time_boundary = time_boundary});
  quarks.action = std::make_unique<Mobius>(*quarks.links, settings);
  quarks.walls = std::make_unique<Walls>(*quarks.links, settings);
  return quarks;
}

Quarks laplace_quarks(GaugeField links, int directions) {
  Quarks quarks;
  quarks.links = compressed(std::move(links), Recon::r12);
  quarks.action = std::make_unique<Laplace>(*quarks.links, LaplaceSettings{0.5 / directions, directions});
  return quarks;
}

Quarks staggered_quarks(GaugeField links, double mass, int time_boundary) {
  multiply_by_signs(links, {.time_boundary = time_boundary, .staggered = true});
  return staggered_on(compressed(std::move(links), Recon::r13), nullptr, mass);
}

Quarks hisq_quarks(GaugeField links, double mass, int time_boundary) {
  multiply_by_signs(links, {.time_boundary = time_boundary, .staggered = true});
  GaugeField unitary(links.lattice(), 2);
  make_fat_links(unitary, links, hisq_first_step);
  project_to_u3(unitary);
  GaugeField fat(links.lattice());
  make_fat_links(fat, unitary, hisq_second_step);
  make_long_links(links, unitary, hisq_second_step.naik);
  auto fat_links = std::make_unique<Links>(std::move(fat), LinkFactors{}, 1, "fat links");
  return staggered_on(std::move(fat_links), compressed(std::move(links), Recon::r13, {}, 3), mass);
}

} // namespace quiver
