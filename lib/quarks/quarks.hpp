// From plain SU(3) links to a Dirac operator that is periodic in space: signs, phases, smearing, the clover term and
// compression.
#pragma once

#include "fields/fermion_links.hpp"
#include "quarks/walls.hpp"

namespace quiver {

// An action, with the fields that it borrows.
struct Quarks {
  std::unique_ptr<FermionLinks> links;
  std::unique_ptr<FermionLinks> long_links;
  std::unique_ptr<CloverField> clover;
  std::unique_ptr<DiracOperator> action;
  std::unique_ptr<Walls> walls; // for an action with a fifth dimension
  // Roughly, the residual of the even-odd system over that of M x = b.
  double residual_ratio = 1;
  // Roughly, the size of the part of M that joins two times.
  double time_hop = 1;
};

// Beyond this magnitude of a parameter, the norms in a solve can overflow.
inline constexpr double largest_parameter = 1e15;

// None changes the links. A time boundary of -1 is antiperiodic. Collective.

// With a clover term if there is a csw, and a twisted mass if mu is not 0.
Quarks wilson_quarks(const GaugeField& links, double kappa, std::optional<double> csw, int time_boundary,
                     double mu = 0);
// The coefficients are real, and the same on all slices.
Quarks mobius_quarks(const GaugeField& links, const MobiusSettings& settings, int time_boundary);
// M is minus the covariant Laplacian over twice the number of directions, and is periodic in time too.
Quarks laplace_quarks(const GaugeField& links, int directions);
Quarks staggered_quarks(const GaugeField& links, double mass, int time_boundary);
Quarks hisq_quarks(const GaugeField& links, double mass, int time_boundary);

} // namespace quiver
