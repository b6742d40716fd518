#include "dynamics/hmc.hpp"

#include "core/matrix_functions.hpp"
#include "core/random.hpp"
#include "fields/site_launch.hpp"

namespace quiver {
namespace {

struct DrawMomenta {
  MomentumField::Writer p;
  RandomKey key;

  QUIVER_INLINE void operator()(const Coords& x, int mu) const {
    RandomStream random(key.seed, p.global_index(x), purpose_of(RandomUse::momenta, 4 * key.trajectory + mu));
    Link m; // its projection has the density exp(tr P^2)
    for (int k = 0; k < 9; k++) m[k / 3][k % 3] = std::sqrt(0.5) * random.gaussian();
    p.set(x, mu, traceless_antihermitian(m));
  }
};

struct KineticEnergy {
  MomentumField::View p;
  QUIVER_INLINE double operator()(const Coords& x, int mu) const { return re_dot(p.get(x, mu), p.get(x, mu)); }
};

struct Drift {
  GaugeWriter u;
  MomentumField::View p;
  double dt;
  QUIVER_INLINE void operator()(const Coords& x, int mu) const {
    u.set(x, mu, exponential(dt * p.get(x, mu)) * u.get(x, mu));
  }
};

} // namespace

void draw_momenta(MomentumField& p, RandomKey key) {
  for_sites(p.lattice(), {"draw_momenta", 4, 1, 0}, DrawMomenta{p.write(), key});
}

double kinetic_energy(const MomentumField& p) {
  const auto sums = sum_over_sites(p.lattice(), {"kinetic_energy", 4, 1, 0}, KineticEnergy{p.read_own_sites()});
  return sums[0] + sums[1] + sums[2] + sums[3];
}

void integrate(GaugeField& u, MomentumField& p, std::span<const Move> moves) {
  const auto drift = [&](const GaugeWriter& links, double dt) {
    for_sites(u.lattice(), {"drift", 4, 3, 2, links.bytes()}, Drift{links, p.read_own_sites(), dt});
  };
  for (const auto& [term, dt] : moves) term != nullptr ? term->kick(p, u, dt) : drift(u.write(), dt);
}

std::vector<Move> leapfrog(ActionTerm& term, double length, int steps) {
  const double dt = length / steps;
  std::vector<Move> moves{{&term, dt / 2}};
  for (int k = 1; k <= steps; k++) moves.insert(moves.end(), {{nullptr, dt}, {&term, k < steps ? dt : dt / 2}});
  return moves;
}

Trajectory run_trajectory(GaugeField& u, std::span<ActionTerm* const> terms, std::span<const Move> moves,
                          RandomKey key) {
  MomentumField p(u.lattice(), 0);
  GaugeField moved(u.lattice(), u.border());
  moved.assign(u);
  draw_momenta(p, key);
  for (ActionTerm* term : terms) term->refresh(moved, key);
  const auto energy = [&] {
    double h = kinetic_energy(p);
    for (ActionTerm* term : terms) h += term->action(moved);
    return h;
  };
  const double before = energy();
  integrate(moved, p, moves);
  const double delta_h = energy() - before;
  const bool accepted =
      RandomStream(key.seed, 0, purpose_of(RandomUse::acceptance, key.trajectory)).uniform() < std::exp(-delta_h);
  if (accepted) u.assign(moved);
  return {delta_h, accepted};
}

} // namespace quiver
