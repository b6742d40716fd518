// The twisted singlet. One set-up serves both signs of mu, other values of it, and the adjoint.
#include "multigrid/fixture.hpp"
#include "multigrid/verify.hpp"

namespace quiver::test {
namespace {

class TwistedMultigrid : public WithMultigrid {
protected:
  static constexpr int steps = 4;

  TwistedMultigrid() {
    param.twist_flavor = QUDA_TWIST_SINGLET;
    param.mu = 0.05; // well above the mass, so that a wrong sign on a coarse level shows
    set_shape({{twos, 12}});
    settings.nu_post[0] = steps;
  }

  [[nodiscard]] double mu_factor() const { return multigrid().settings().stages.back().mu_factor; }
};

TEST_F(TwistedMultigrid, IdentitiesHoldOnEveryLevel) {
  set_shape({{twos, 5}, {{1, 1, 2, 1}, 6}});
  for (const QudaDslashType quarks : {QUDA_TWISTED_MASS_DSLASH, QUDA_TWISTED_CLOVER_DSLASH}) {
    load_light(quarks);
    set_up();
    for (const double mu : {0.05, -0.05, 0.4}) {
      param.mu = mu;
      for (const mg::StageErrors& e : measure_errors(multigrid().hierarchy(), action())) {
        EXPECT_LE(e.galerkin, storage_error) << mu;
        EXPECT_LE(e.gamma5, storage_error) << mu;
      }
    }
    param.mu = 0.05;
  }
}

TEST_F(TwistedMultigrid, BothSignsAndTheAdjointInEveryForm) {
  for (const QudaDslashType quarks : {QUDA_TWISTED_MASS_DSLASH, QUDA_TWISTED_CLOVER_DSLASH}) {
    param.dagger = QUDA_DAG_NO;
    load_light(quarks);
    const int plain = plain_iterations();
    set_up();
    const int usual = iterations();
    EXPECT_LT(usual * (steps + 2), plain);
    for (const QudaDagType dagger : daggers)
      for (const QudaMatPCType form : {QUDA_MATPC_ODD_ODD, QUDA_MATPC_EVEN_EVEN_ASYMMETRIC}) {
        param.dagger = dagger, param.matpc_type = form;
        for (const QudaSolutionType solution : {QUDA_MATPC_SOLUTION, QUDA_MATPC_SOLUTION, QUDA_MAT_SOLUTION}) {
          param.solution_type = solution, param.mu = -param.mu;
          EXPECT_LE(iterations(), usual + 2) << "mu " << param.mu << ", dagger " << dagger << ", form " << form;
        }
      }
    EXPECT_EQ(warnings(), 0) << output();
  }
}

TEST_F(TwistedMultigrid, FollowsMuAndNewLinks) {
  load_light(QUDA_TWISTED_CLOVER_DSLASH);
  param.mu = 0.2;
  set_up();
  param.mu = 0.02;
  const int without_update = iterations();
  load_links(moved_links(1, 0.02));
  update();
  const int updated = iterations();
  set_up();
  const int fresh = iterations();
  EXPECT_LE(without_update, fresh + 3);
  EXPECT_LE(updated, fresh + 3);
}

TEST_F(TwistedMultigrid, PreconditionsAShiftedTwist) {
  load_light(QUDA_TWISTED_CLOVER_DSLASH);
  param.solution_type = QUDA_MATPC_SOLUTION, param.matpc_type = QUDA_MATPC_EVEN_EVEN_ASYMMETRIC;
  set_up();
  const int usual = iterations();
  param.tm_rho = 0.1;
  EXPECT_LE(iterations(), usual + 2);
}

TEST_F(TwistedMultigrid, ALargerFactorMakesTheCoarsestLevelCheaper) {
  load_light(QUDA_TWISTED_CLOVER_DSLASH);
  settings.coarse_solver_maxiter[1] = 200, settings.coarse_solver_tol[1] = 0.01;
  const auto for_each_cycle = [&](double factor) {
    settings.mu_factor[1] = factor;
    set_up();
    EXPECT_EQ(mu_factor(), factor);
    const int cycles = iterations();
    return static_cast<double>(multigrid().coarse_iterations().back()) / cycles;
  };
  const double unscaled = for_each_cycle(1);
  EXPECT_LT(for_each_cycle(10), 0.8 * unscaled);
}

TEST_F(TwistedMultigrid, AnAutomaticFactorKeepsTheCoarsestTwist) {
  load_light(QUDA_TWISTED_MASS_DSLASH);
  param.mu = 0.0001;
  set_up();
  const double first = mu_factor();
  EXPECT_GT(first, 4);
  param.mu = -0.0002;
  EXPECT_TRUE(solves());
  EXPECT_NEAR(mu_factor(), first / 2, 0.01);
  param.mu = 0.1;
  update();
  EXPECT_EQ(mu_factor(), 1);
}

TEST_F(TwistedMultigrid, RefusesADoubletAndABadFactor) {
  load_light(QUDA_TWISTED_MASS_DSLASH);
  settings.mu_factor[1] = -2;
  EXPECT_TRUE(refused([&] { set_up(); }, {"mu_factor[1]", "-2"}));
  settings.mu_factor[1] = INFINITY;
  EXPECT_TRUE(refused([&] { set_up(); }, {"level 1", "mu_factor", "inf"}));
  settings.mu_factor[1] = 1;
  param.twist_flavor = QUDA_TWIST_NONDEG_DOUBLET, param.epsilon = 0.01;
  EXPECT_TRUE(refused([&] { set_up(); }, {"singlets", "doublet"}));
}

} // namespace
} // namespace quiver::test
