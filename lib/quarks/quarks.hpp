// From plain SU(3) links to a Dirac operator that is periodic in space: signs, phases, smearing, the clover term and
// compression.
#pragma once

#include "dirac/action.hpp"
#include "fields/clover_field.hpp"
#include "fields/link_field.hpp"

namespace quiver {

// An action, with the fields that it borrows.
struct Quarks {
  std::unique_ptr<Links> links;
  std::unique_ptr<Links> long_links;
  std::unique_ptr<CloverField> clover;
  std::unique_ptr<Action> action;
  // Roughly, the residual of the even-odd system over that of M x = b.
  double residual_ratio = 1;
};

// Each takes over the links, and changes them. A time boundary of -1 is antiperiodic. Collective.

// With a clover term if there is a csw.
Quarks wilson_quarks(GaugeField links, double kappa, std::optional<double> csw, int time_boundary);
Quarks staggered_quarks(GaugeField links, double mass, int time_boundary);
// The links need a border of 3.
Quarks hisq_quarks(GaugeField links, double mass, int time_boundary);

} // namespace quiver
