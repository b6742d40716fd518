// A coarse sloppy precision gives way where it would cost several times the iterations, and only there.
#include "solvers/fixture.hpp"

#include <gmock/gmock.h>

namespace quiver::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class LightQuarks : public Solvers {
protected:
  LightQuarks() {
    param.mass = 0.005;
    param.mass_normalization = QUDA_MASS_NORMALIZATION;
    param.maxiter = 50000;
    param.verbosity = QUDA_SUMMARIZE;
    load(QUDA_STAGGERED_DSLASH, {4, 4, 2, on_one_rank() ? 4 : 2});
    use_cg();
  }

  void expect_about_the_iterations_of_double(const std::function<void()>& solve, double factor = 1.5) {
    std::vector<int> iterations;
    for (const QudaPrecision sloppy : precisions) {
      param.cuda_prec_sloppy = param.cuda_prec_refinement_sloppy = sloppy;
      solve();
      iterations.push_back(param.iter);
    }
    EXPECT_LT(iterations[1], factor * iterations[0]) << "single";
    EXPECT_LT(iterations[2], factor * iterations[0]) << "half";
    EXPECT_EQ(warnings(), 0) << output();
  }

private:
  Variable untuned_{"QUDA_ENABLE_TUNING", "0"};
};

TEST_F(LightQuarks, CostCgAboutTheSameIterationsInEveryPrecision) {
  expect_about_the_iterations_of_double([&] { EXPECT_TRUE(solves()); });
}

TEST_F(LightQuarks, CostMultiShiftCgAboutTheSameIterationsInEveryPrecision) {
  for (const std::vector<double>& offsets : {std::vector{0.1, 1e-4, 1e-3}, std::vector{1e-4}}) {
    set_shifts(offsets);
    expect_about_the_iterations_of_double([&] {
      const Spinors x = invert_shifted(source());
      for (int i = 0; i < param.num_offset; i++)
        EXPECT_LE(host().shifted_residuals(x[i], source(), offsets[i]).iterated, param.tol) << i;
    });
  }
}

// Beyond the critical kappa. No mass tells where this spectrum begins, so the loss shows later.
TEST_F(LightQuarks, CostCgOnWilsonsNormalEquationsAtMostTwiceTheIterations) {
  param.kappa = 0.26;
  param.mass_normalization = QUDA_KAPPA_NORMALIZATION;
  load(QUDA_WILSON_DSLASH, {4, 4, 2, 4});
  param.solve_type = QUDA_NORMERR_PC_SOLVE;
  expect_about_the_iterations_of_double([&] { EXPECT_TRUE(solves()); }, 2);
  param.solve_type = QUDA_DIRECT_PC_SOLVE;
  param.inv_type = QUDA_CGNR_INVERTER;
  expect_about_the_iterations_of_double([&] { EXPECT_TRUE(solves()); }, 2);
}

TEST_F(LightQuarks, KeepTheirBitsInABatch) {
  const Variable apart("QUIVER_USE", "block=off");
  restart();
  reload();
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  const Spinors b = ragged(4);
  const Spinors x = invert_all(b);
  expect_solved(x, b);
  EXPECT_TRUE(same_bits(x[2].values, invert(b[2]).values));
}

TEST_F(LightQuarks, StayInHalfPrecisionWhereItDoesWell) {
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  param.mass = 0.1;
  EXPECT_TRUE(solves());
  // So many low modes that no precision tells them apart in time.
  param.mass = 0.02;
  load(QUDA_STAGGERED_DSLASH, LocalExtents{8, 8, 4, 8});
  EXPECT_TRUE(solves());
  EXPECT_THAT(output(), Not(HasSubstr("will be faster")));
}

} // namespace
} // namespace quiver::test
