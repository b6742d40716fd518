#include "gauge/fixture.hpp"
#include "gauge/heatbath.hpp"
#include "gauge/observables.hpp"
#include "gauge/transform.hpp"

#include <numbers>

namespace quiver::test::heatbath_tests {
namespace {

const Extents extents{4, 2, 4, 8};

GaugeField after_two_sweeps(const Lattice& lattice, double beta, std::uint64_t seed) {
  GaugeField links(lattice);
  set_to_identity(links);
  for (int sweep = 0; sweep < 2; sweep++) {
    heatbath_sweep(links, beta, seed, sweep);
    overrelaxation_sweep(links);
  }
  return links;
}

TEST(Heatbath, DependsOnTheSeedAndNotOnTheGridOrTheTuner) {
  Options untuned;
  untuned.tuning = false;
  Context alone(untuned);
  const reference::Links expected = to_host(after_two_sweeps(Lattice(alone, extents), 5.7, 1));
  on_every_split(extents, [&](const Lattice& lattice) {
    EXPECT_EQ(distance(after_two_sweeps(lattice, 5.7, 1), expected), 0);
    EXPECT_GT(distance(after_two_sweeps(lattice, 5.7, 2), expected), 1);
  });
}

TEST(Heatbath, StaysInTheGroupAtAnyBeta) {
  Context context{Options{}};
  const Lattice lattice(context, extents);
  for (const double beta : {0.0, 1e-300, 1e-9, 1e9, 1.7e308}) {
    const GaugeField links = after_two_sweeps(lattice, beta, 3);
    EXPECT_LT(distance(links, reference::reunitarise(to_host(links))), 1e-14) << beta;
    EXPECT_NEAR(plaquette(links).all, beta < 1 ? 0 : 1, beta < 1 ? 0.03 : 1e-8) << beta;
  }
  for (const double beta : {-1.0, std::nan(""), HUGE_VAL})
    EXPECT_THAT([&] { after_two_sweeps(lattice, beta, 3); }, Refuses("beta is"));
}

TEST(Overrelaxation, MovesTheLinksAndKeepsTheAction) {
  const reference::Links u = reference::random_links(reference::Lattice(extents), 4, 0.5);
  on_every_split(extents, [&](const Lattice& lattice) {
    GaugeField links = to_device(lattice, u);
    overrelaxation_sweep(links);
    EXPECT_NEAR(plaquette(links).all, reference::plaquette(u)[0], 1e-14);
    EXPECT_GT(distance(links, u), 0.5);
  });
}

double mean_plaquette(double beta, int overrelaxations, int discarded, int measured) {
  Context context{Options{}};
  GaugeField links(Lattice(context, {6, 6, 6, 6}));
  set_to_identity(links);
  double sum = 0;
  for (int sweep = 0; sweep < discarded + measured; sweep++) {
    heatbath_sweep(links, beta, 5, sweep);
    for (int n = 0; n < overrelaxations; n++) overrelaxation_sweep(links);
    if (sweep >= discarded) sum += plaquette(links).all;
  }
  return sum / measured;
}

// The mean of Re tr U / 3 for a single plaquette, by Weyl's formula over two of its eigenvalues' angles.
double single_plaquette(double beta) {
  constexpr int points = 32;
  double weights = 0;
  double sum = 0;
  for (int i = 0; i < points; i++)
    for (int j = 0; j < points; j++) {
      const double a = 2 * std::numbers::pi * i / points;
      const double b = 2 * std::numbers::pi * j / points;
      const double value = (std::cos(a) + std::cos(b) + std::cos(a + b)) / 3;
      const double root = std::sin((a - b) / 2) * std::sin(a + b / 2) * std::sin(b + a / 2);
      weights += root * root * std::exp(beta * value);
      sum += root * root * std::exp(beta * value) * value;
    }
  return sum / weights;
}

// At strong coupling plaquettes are independent, but for cubes, which add 4 u^5. The statistical error is 0.0005.
TEST(Ensemble, FollowsTheStrongCouplingSeries) {
  for (const double beta : {0.5, 2.5}) {
    const double u = single_plaquette(beta);
    EXPECT_NEAR(mean_plaquette(beta, 0, 8, 40), u + 4 * std::pow(u, 5), 0.002) << beta;
  }
}

// A large lattice has 0.5937. The bound allows for this one's size and for a statistical error of 0.001.
TEST(Ensemble, HasTheKnownPlaquetteAtBetaSix) { EXPECT_NEAR(mean_plaquette(6, 1, 25, 50), 0.5937, 0.004); }

} // namespace
} // namespace quiver::test::heatbath_tests
