#pragma once

#include "dynamics/hmc.hpp"

namespace quiver {

// S = beta * sum over plaquettes of 1 - Re tr / 3. The links need a border of 1.
struct WilsonGauge final : ActionTerm {
  explicit WilsonGauge(double coupling) : beta(coupling) {}
  double action(const GaugeField& u) override;
  void kick(MomentumField& p, const GaugeField& u, double dt) override;

  double beta;
};

} // namespace quiver
