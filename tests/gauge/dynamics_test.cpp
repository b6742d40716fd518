// Hybrid Monte Carlo. Every term of the action joins `EveryTerm`.
#include "dynamics/wilson_gauge.hpp"
#include "gauge/fixture.hpp"
#include "gauge/heatbath.hpp"
#include "gauge/observables.hpp"

namespace quiver::test::dynamics_tests {
namespace {

constexpr Extents extents{4, 2, 2, 4};
const reference::Links start = reference::random_links(reference::Lattice(extents), 1, 0.5);

MomentumField momenta_on(const Lattice& lattice, std::uint64_t trajectory = 0) {
  MomentumField p(lattice, 0);
  draw_momenta(p, {2, trajectory});
  return p;
}

struct TermCase {
  const char* name;
  std::unique_ptr<ActionTerm> (*make)();
};

class EveryTerm : public testing::TestWithParam<TermCase> {
protected:
  // The change of H.
  double follow(GaugeField& u, MomentumField& p, double length, int steps) {
    const double before = kinetic_energy(p) + term->action(u);
    integrate(u, p, leapfrog(*term, length, steps));
    return kinetic_energy(p) + term->action(u) - before;
  }

  GaugeField refreshed_on(const Lattice& lattice) {
    GaugeField u = to_device(lattice, start);
    term->refresh(u, {3, 0});
    return u;
  }

  std::unique_ptr<ActionTerm> term = GetParam().make();
};

TEST_P(EveryTerm, HasTheForceThatAFiniteDifferenceGives) {
  on_every_split(extents, [&](const Lattice& lattice) {
    const GaugeField u = refreshed_on(lattice);
    const auto action_after = [&](double dt) {
      GaugeField moved = to_device(lattice, start);
      MomentumField p = momenta_on(lattice);
      integrate(moved, p, std::array{Move{nullptr, dt}});
      return term->action(moved);
    };
    const auto energy_after = [&](double dt) {
      MomentumField p = momenta_on(lattice);
      term->kick(p, u, dt);
      return kinetic_energy(p);
    };
    constexpr double h = 1e-3;
    const double slope =
        (8 * (action_after(h) - action_after(-h)) - (action_after(2 * h) - action_after(-2 * h))) / (12 * h);
    EXPECT_GT(std::abs(slope), 1);
    EXPECT_NEAR((energy_after(-1) - energy_after(1)) / 2, slope, 1e-9 * std::abs(slope)); // exactly 2 tr(P F)
  });
}

TEST_P(EveryTerm, GivesReversibleTrajectoriesWhoseErrorFallsAsTheStepSquared) {
  on_every_split(extents, [&](const Lattice& lattice) {
    const auto error_with = [&](int steps) {
      GaugeField u = refreshed_on(lattice);
      MomentumField p = momenta_on(lattice);
      const double error = follow(u, p, 0.2, steps);
      EXPECT_GT(distance(u, start), 0.1);
      EXPECT_NEAR(follow(u, p, -0.2, steps), -error, 1e-10);
      EXPECT_LT(distance(u, start), 1e-13);
      return error;
    };
    EXPECT_NEAR(error_with(4) / error_with(8), 4, 0.1);
  });
}

INSTANTIATE_TEST_SUITE_P(, EveryTerm,
                         testing::Values(TermCase{
                             "wilson_gauge",
                             []() -> std::unique_ptr<ActionTerm> { return std::make_unique<WilsonGauge>(5.7); }}),
                         [](const auto& test) { return test.param.name; });

TEST(Momenta, HaveHalfAUnitOfEnergyInEachGeneratorOnAnyGrid) {
  constexpr int draws = 16;
  const auto mean_energy = [](const Lattice& lattice) {
    double sum = 0;
    for (int k = 0; k < draws; k++) sum += kinetic_energy(momenta_on(lattice, k));
    return sum / (draws * 4.0 * volume_of(extents));
  };
  Context alone{Options{}};
  const double expected = mean_energy(Lattice(alone, extents));
  EXPECT_NEAR(expected, 4, 4 * std::sqrt(4 / (draws * 4.0 * volume_of(extents))));
  on_every_split(extents, [&](const Lattice& lattice) { EXPECT_NEAR(mean_energy(lattice), expected, 1e-14); });
}

// The statistical errors are about 0.03 for exp(-dH), and 0.002 for the difference of the plaquettes.
TEST(Ensemble, OfHybridMonteCarloIsTheHeatbaths) {
  constexpr double beta = 4;
  constexpr int count = 300;
  Context context{Options{}};
  GaugeField u = to_device(Lattice(context, extents), start);
  double by_heatbath = 0;
  for (int k = -20; k < count; k++) {
    heatbath_sweep(u, beta, 4, k + 20);
    by_heatbath += k >= 0 ? plaquette(u).all / count : 0;
  }
  WilsonGauge term(beta);
  double by_hmc = 0;
  double weight = 0;
  int accepted = 0;
  for (std::uint64_t k = 0; k < count; k++) {
    const double before = plaquette(u).all;
    const Trajectory made = run_trajectory(u, std::array<ActionTerm*, 1>{&term}, leapfrog(term, 1.2, 8), {4, k});
    EXPECT_EQ(plaquette(u).all != before, made.accepted);
    by_hmc += plaquette(u).all / count;
    weight += std::exp(-made.delta_h) / count;
    accepted += int{made.accepted};
  }
  EXPECT_THAT(accepted, testing::AllOf(testing::Gt(count / 2), testing::Lt(count)));
  EXPECT_NEAR(weight, 1, 0.12);
  EXPECT_NEAR(by_hmc, by_heatbath, 0.008);
}

} // namespace
} // namespace quiver::test::dynamics_tests
