// Landau and Coulomb gauge: a local maximum of the functional of gauge_rotation.hpp.
#pragma once

#include "gauge/gauge_rotation.hpp"

namespace quiver {

enum class FixingMethod { overrelaxation, fourier };

struct GaugeFixing {
  int directions = 4; // 3 for Coulomb gauge
  FixingMethod method = FixingMethod::fourier;
  double tolerance = 1e-14; // with 0 all steps are run
  bool bounds_theta = true; // or else the functional's change in one step
  int max_steps = 20000;
  double relaxation = 1.7;    // from 1 to below 2
  double first_step = 0.08;   // of the first line search
  Parity first = Parity::odd; // to be relaxed. It decides which copy is reached: MILC's, or with even Chroma's
};

struct [[nodiscard]] FixedGauge {
  GaugeField links;
  GaugeQuality quality;
  int steps;
  bool converged;
};

// The links have no phases, and a border of 1. `watch` hears of every step; over-relaxation's theta is then an
// estimate. Collective.
FixedGauge fix_gauge(const GaugeField& links, const GaugeFixing& how,
                     const std::function<void(int step, const GaugeQuality&)>& watch = {});

} // namespace quiver
