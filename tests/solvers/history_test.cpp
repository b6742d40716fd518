// The chronological guess.
#include "solvers/fixture.hpp"

namespace quiver::test {
namespace {

class Chrono : public Solvers {
protected:
  Chrono() {
    load(QUDA_CLOVER_WILSON_DSLASH, tiny);
    param.chrono_use_resident = param.chrono_make_resident = 1;
    param.chrono_max_dim = 4;
    param.use_init_guess = QUDA_USE_INIT_GUESS_YES; // the caller's guess, which is NaN, must be ignored
  }

  void remember(int seed) {
    param.tol = 1e-13;
    param.chrono_make_resident = 1;
    EXPECT_TRUE(solved(invert(noise(seed)), noise(seed)));
  }

  bool recalls(const Spinor& b) {
    param.tol = 1e-10;
    param.chrono_make_resident = 0;
    EXPECT_TRUE(solved(invert(b), b));
    return param.iter == 0;
  }
};

TEST_F(Chrono, SpansItsSolutionsInEveryKindOfSolve) {
  for (const QudaSolutionType solution : {QUDA_MATPC_SOLUTION, QUDA_MAT_SOLUTION})
    for (const bool cg : {false, true}) {
      flushChronoQuda(0);
      param.solution_type = solution;
      param.inv_type = cg ? QUDA_CG_INVERTER : QUDA_BICGSTAB_INVERTER;
      param.solve_type = cg ? QUDA_NORMOP_PC_SOLVE : QUDA_DIRECT_PC_SOLVE;
      for (const int seed : {0, 1, 0}) remember(seed); // the third adds nothing new
      EXPECT_TRUE(recalls(noise(0) + reference::Complex(1, 2) * noise(1))) << solution << ", " << cg;
      EXPECT_FALSE(recalls(noise(2))) << solution << ", " << cg;
    }
}

TEST_F(Chrono, FollowsASlowlyChangingOperator) {
  use_cg(); // BiCGStab's count would vary with its noise
  param.chrono_precision = QUDA_SINGLE_PRECISION;
  std::vector<int> iterations;
  for (int step = 0; step < 5; step++) {
    param.kappa += 1e-3;
    freeGaugeQuda();
    freeCloverQuda();
    reload();
    EXPECT_TRUE(solves());
    iterations.push_back(param.iter);
  }
  EXPECT_LT(iterations[1], iterations[0]);
  EXPECT_LT(iterations[4], iterations[0] / 2);
}

TEST_F(Chrono, DropsTheOldestOrReplacesTheNewest) {
  param.chrono_max_dim = 2;
  for (const int seed : {0, 1, 2}) remember(seed);
  EXPECT_FALSE(recalls(noise(0)));
  EXPECT_TRUE(recalls(noise(1) + noise(2)));
  param.chrono_replace_last = 1;
  remember(3);
  EXPECT_FALSE(recalls(noise(2)));
  EXPECT_TRUE(recalls(noise(1) + noise(3)));
}

TEST_F(Chrono, KeepsHistoriesApartUntilTheyAreFlushed) {
  flushChronoQuda(5);
  for (param.chrono_index = 0; param.chrono_index < 3; param.chrono_index++) remember(param.chrono_index);
  flushChronoQuda(1);
  param.chrono_index = 1;
  EXPECT_FALSE(recalls(noise(1)));
  param.chrono_index = 2;
  EXPECT_TRUE(recalls(noise(2)));
  EXPECT_FALSE(recalls(noise(0)));
  flushChronoQuda(-1);
  EXPECT_FALSE(recalls(noise(2)));
}

TEST_F(Chrono, IgnoresSolutionsOnAnotherLatticeAndRefusesBadSettings) {
  remember(0);
  freeCloverQuda();
  load(QUDA_WILSON_DSLASH, {2, 2, 2, 4});
  EXPECT_FALSE(recalls(noise(0)));
  param.chrono_make_resident = 1;
  param.chrono_max_dim = 0;
  EXPECT_TRUE(refused([&] { invert(source()); }, {"chrono_max_dim is 0"}));
  param.solve_type = QUDA_NORMERR_PC_SOLVE;
  EXPECT_TRUE(refused([&] { invert(source()); }, {"chrono_use_resident", "QUDA_NORMERR_PC_SOLVE"}));
}

} // namespace
} // namespace quiver::test
