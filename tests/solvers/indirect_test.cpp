// Equations that are solved by way of others are judged by their own residual.
#include "solvers/fixture.hpp"

#include <quiver.h>

namespace quiver::test {
namespace {

// Near the critical mass, where the vectors on the way are much larger or smaller than the solution.
class Critical : public Solvers {
protected:
  Critical() {
    gauge.t_boundary = QUDA_PERIODIC_T;
    param.kappa = 0.124;
    param.tol = 1e-8;
    std::ranges::copy(tiny, gauge.X);
    load(QUDA_WILSON_DSLASH, with_noise(HostLinks(ranks().global_lattice(tiny)), 3, 0.02));
  }

  void expect_heavy_quark_test_met() {
    param.residual_type = QUDA_HEAVY_QUARK_RESIDUAL;
    param.tol_hq = 1e-7;
    param.heavy_quark_check = 1;
    const double found = host().residuals(invert(source()), source()).heavy_quark;
    EXPECT_LE(found, param.tol_hq);
    EXPECT_NEAR(param.true_res_hq[0], found, 1e-3 * found);
    EXPECT_EQ(quiverSolveReason(0), QUIVER_CONVERGED);
  }

private:
  Variable untuned_{"QUDA_ENABLE_TUNING", "0"};
};

class TwoPasses : public Critical {
protected:
  TwoPasses() { param.solution_type = QUDA_MATPCDAG_MATPC_SOLUTION; }
};
using NormalError = Critical;

// C30
TEST_F(TwoPasses, MeetAndReportTheResidualOfTheSquaredEquation) {
  for (const bool even_odd : {true, false})
    for (const QudaPrecision sloppy : {QUDA_DOUBLE_PRECISION, QUDA_HALF_PRECISION}) {
      SCOPED_TRACE(testing::Message() << "even-odd " << even_odd << ", " << sloppy << " bytes");
      param.solution_type = even_odd ? QUDA_MATPCDAG_MATPC_SOLUTION : QUDA_MATDAG_MAT_SOLUTION;
      param.solve_type = even_odd ? QUDA_DIRECT_PC_SOLVE : QUDA_DIRECT_SOLVE;
      param.cuda_prec_sloppy = sloppy;
      const Spinors b = ragged(4);
      const Spinors x = invert_all(b);
      for (const int k : {0, 2, 3}) {
        const double found = host().residuals(x[k], b[k]).full;
        EXPECT_LE(found, param.tol) << k;
        EXPECT_NEAR(param.true_res[k], found, 1e-3 * found) << k;
      }
      EXPECT_EQ(norm2(x[1]), 0);
    }
}

// K^dagger hardly magnifies a smooth source, so the first attempt falls short.
TEST_F(TwoPasses, GoOnUntilTheyMeetTheAbsoluteTest) {
  param.residual_type = QUDA_L2_ABSOLUTE_RESIDUAL;
  param.tol = 1e-3;
  Spinor b = source();
  std::ranges::fill(b.values, 1e3);
  EXPECT_LE(host().residuals(invert(b), b).full * std::sqrt(norm2(b)), param.tol);
  EXPECT_EQ(quiverSolveReason(0), QUIVER_CONVERGED);
}

TEST_F(TwoPasses, MeetTheHeavyQuarkTest) { expect_heavy_quark_test_met(); }

TEST_F(TwoPasses, DoNotClaimWhatRoundingOrTheLimitForbids) {
  param.tol = 5e-15;
  param.inv_type = QUDA_CGNR_INVERTER;
  EXPECT_GT(host().residuals(invert(source()), source()).full, param.tol);
  EXPECT_GT(param.true_res[0], param.tol);
  EXPECT_EQ(quiverSolveReason(0), QUIVER_STALLED);

  param.maxiter = 3;
  const double found = host().residuals(invert(source()), source()).full;
  EXPECT_NEAR(param.true_res[0], found, 1e-12);
  EXPECT_EQ(quiverSolveReason(0), QUIVER_ITERATION_LIMIT);
}

TEST_F(NormalError, WeighsTheHeavyQuarkResidualByTheSolution) {
  param.inv_type = QUDA_CG_INVERTER;
  param.solve_type = QUDA_NORMERR_PC_SOLVE;
  expect_heavy_quark_test_met();

  const Spinor x = invert(source());
  param.use_init_guess = QUDA_USE_INIT_GUESS_YES;
  EXPECT_TRUE(close(invert_all({source()}, {x})[0], x));
  EXPECT_EQ(param.iter, 0);
}

} // namespace
} // namespace quiver::test
