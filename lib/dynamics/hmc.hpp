// Hybrid Monte Carlo. H = -sum tr P^2 + sum of the terms' S, with dU/dt = P U and dP/dt = F. So a term's force obeys
// dS/dt = 2 sum tr(P F). Every call is collective, and its random numbers do not depend on the rank grid.
#pragma once

#include "fields/gauge_field.hpp"

namespace quiver {

struct RandomKey {
  std::uint64_t seed;
  std::uint64_t trajectory;
};

struct ActionTerm {
  virtual ~ActionTerm() = default;
  virtual void refresh(const GaugeField& /*u*/, RandomKey /*key*/) {} // draws pseudofermions
  virtual double action(const GaugeField& u) = 0;
  virtual void kick(MomentumField& p, const GaugeField& u, double dt) = 0; // P += dt F
};

// With no term it is U = exp(dt P) U.
struct Move {
  ActionTerm* term;
  double dt;
};

void draw_momenta(MomentumField& p, RandomKey key);
double kinetic_energy(const MomentumField& p);
void integrate(GaugeField& u, MomentumField& p, std::span<const Move> moves);
std::vector<Move> leapfrog(ActionTerm& term, double length, int steps);

struct Trajectory {
  double delta_h;
  bool accepted;
};
// The moves are reversible, and kick with these terms.
Trajectory run_trajectory(GaugeField& u, std::span<ActionTerm* const> terms, std::span<const Move> moves,
                          RandomKey key);

} // namespace quiver
