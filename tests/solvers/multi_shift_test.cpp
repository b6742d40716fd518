// invertMultiShiftQuda, with residuals that the host recomputes.
#include "solvers/fixture.hpp"

#include <random>

namespace quiver::test {
namespace {

class Shifts : public Solvers {
protected:
  void load_staggered() {
    param.mass_normalization = QUDA_MASS_NORMALIZATION;
    param.maxiter = 10000;
    load(QUDA_STAGGERED_DSLASH, {4, 4, 2, 4});
  }

  [[nodiscard]] reference::Residuals residuals(const Spinors& x, const Spinor& b, int i) const {
    return host().shifted_residuals(x[i], b, param.offset[i]);
  }

  Spinors expect_solved(const Spinor& b) {
    Spinors x = invert_shifted(b);
    for (int i = 0; i < param.num_offset; i++) {
      const reference::Residuals r = residuals(x, b, i);
      EXPECT_LE(param.true_res_offset[i], param.tol_offset[i]) << "shift " << i;
      EXPECT_NEAR(param.true_res_offset[i], r.iterated, 1e-14 * r.sensitivity) << "shift " << i;
      EXPECT_TRUE(std::isfinite(param.iter_res_offset[i])) << "shift " << i;
    }
    return x;
  }
};

TEST_F(Shifts, FromTinyToHugeAreSolvedInAnyOrder) {
  load_staggered();
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  std::vector<double> offsets(QUDA_MAX_MULTI_SHIFT);
  for (int i = 0; i < QUDA_MAX_MULTI_SHIFT; i++) offsets[i] = std::pow(10, -4 + 12.0 * i / (QUDA_MAX_MULTI_SHIFT - 1));
  offsets[7] = offsets[6];
  set_shifts(offsets);
  const double mass = param.mass;
  const Spinors sorted = expect_solved(source());
  EXPECT_EQ(param.mass, mass) << "the next single solve would be at another mass";

  std::vector<double> shuffled = offsets;
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
  set_shifts(shuffled);
  const Spinors x = expect_solved(source());
  for (int i = 0; i < param.num_offset; i++) {
    EXPECT_EQ(param.offset[i], shuffled[i]);
    EXPECT_TRUE(same_bits(x[i].values, sorted[std::ranges::find(offsets, shuffled[i]) - offsets.begin()].values)) << i;
  }
  EXPECT_EQ(warnings(), 0) << output();

  param.num_offset = QUDA_MAX_MULTI_SHIFT + 1;
  EXPECT_TRUE(refused([&] { invert_shifted(source()); }, {"num_offset is 33", "1 to 32"}));
}

TEST_F(Shifts, OfWilsonQuarksAreSolvedInEveryPrecisionAndNormalisation) {
  load(QUDA_CLOVER_WILSON_DSLASH, tiny);
  set_shifts({0.3, 0, 5, 0.01});
  for (int i = 0; i < 3; i++) {
    SCOPED_TRACE(i);
    param.cuda_prec_sloppy = precisions.at(i);
    param.cuda_prec_refinement_sloppy = QUDA_HALF_PRECISION;
    param.mass_normalization = normalisations.at(i);
    param.dagger = daggers.at(i % 2);
    expect_solved(source());
  }
  param.solution_type = QUDA_MATDAG_MAT_SOLUTION;
  param.solve_type = QUDA_NORMOP_SOLVE;
  expect_solved(source());
}

TEST_F(Shifts, InDoublePrecisionCostAboutOneSolve) {
  load_staggered();
  param.mass = 0.1;
  use_cg();
  invert(source());
  const QudaInvertParam alone = param;
  set_shifts({0.04, 0.1, 0.5, 2, 10, 50});
  expect_solved(source());
  EXPECT_NEAR(param.iter, alone.iter, 0.05 * alone.iter);
  EXPECT_LT(param.gflops, 1.2 * alone.gflops); // converged shifts are dropped
}

TEST_F(Shifts, EachStopAtTheirOwnTolerance) {
  load_staggered();
  set_shifts({0.04, 0.1, 0.5, 2});
  std::ranges::copy(std::array{1e-4, 1e-12, 1e-6, 1e-9}, param.tol_offset);
  for (const QudaPrecision sloppy : precisions) {
    param.cuda_prec_sloppy = param.cuda_prec_refinement_sloppy = sloppy;
    expect_solved(source());
    for (int i = 0; i < 4; i++) EXPECT_GT(param.true_res_offset[i], 0.1 * param.tol_offset[i]) << i << ", " << sloppy;
  }
}

TEST_F(Shifts, WithoutAToleranceDoAsWellAsTheFirst) {
  load_staggered();
  set_shifts({0.04, 0.1, 1e3});
  param.tol_offset[1] = param.tol_offset[2] = 0;
  for (const QudaPrecision sloppy : precisions) {
    param.cuda_prec_sloppy = param.cuda_prec_refinement_sloppy = sloppy;
    const Spinors x = invert_shifted(source());
    for (int i = 0; i < 3; i++) EXPECT_LE(residuals(x, source(), i).iterated, param.tol) << i << ", " << sloppy;
  }
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(Shifts, MeetTheHeavyQuarkTestAndGiveTheAction) {
  load_staggered();
  set_shifts({0.1, 0.5});
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  param.residual_type = QUDA_HEAVY_QUARK_RESIDUAL;
  param.tol_hq_offset[0] = 1e-9, param.tol_hq_offset[1] = 1e-5;
  param.compute_action = 1;
  param.residue[0] = 2, param.residue[1] = -3;
  const Spinors x = invert_shifted(source());
  for (int i = 0; i < 2; i++) {
    EXPECT_LE(param.true_res_hq_offset[i], param.tol_hq_offset[i]);
    EXPECT_NEAR(param.true_res_hq_offset[i], residuals(x, source(), i).heavy_quark, 1e-13);
  }
  const double action = dot(source(), 2.0 * x[0] - 3.0 * x[1]).real();
  EXPECT_NEAR(param.action[0], action, 1e-12 * std::abs(action));
}

TEST_F(Shifts, TakeSourcesOfAnySizeButNoNaN) {
  load_staggered();
  set_shifts({0.1, 0.5, 1e8});
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  for (const double scale : {1e-30, 1e30}) expect_solved(scale * source());
  for (const Spinor& x : invert_shifted(0.0 * source())) EXPECT_EQ(norm2(x), 0);
  EXPECT_EQ(param.iter, 0);
  for (int i = 0; i < 3; i++) EXPECT_EQ(param.true_res_offset[i], 0);
  EXPECT_EQ(warnings(), 0) << output();
  Spinor b = source();
  b.values[2] = NAN;
  EXPECT_TRUE(refused([&] { invert_shifted(b); }, {"source", "NaN"}));
}

TEST_F(Shifts, ThatCannotConvergeEndWithAWarningAndTheTrueResidual) {
  load_staggered();
  set_shifts({0.1, 0.5});
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  param.tol_offset[1] = 1e-20;
  Spinors x = invert_shifted(source());
  EXPECT_LT(param.iter, 1000);
  EXPECT_LT(residuals(x, source(), 1).iterated, 1e-14);
  EXPECT_NE(output().find("not converged: stalled"), std::string::npos) << output();

  param.maxiter = 10;
  x = invert_shifted(source());
  EXPECT_EQ(param.iter, 10);
  EXPECT_NEAR(param.true_res_offset[0], residuals(x, source(), 0).iterated, 1e-13);
  EXPECT_NE(output().find("iteration limit"), std::string::npos) << output();

  set_shifts({-30, 0.5});
  param.maxiter = 1000;
  x = invert_shifted(source());
  EXPECT_TRUE(is_finite(x[0]));
  EXPECT_LE(residuals(x, source(), 1).iterated, param.tol);
  EXPECT_NE(output().find("not positive"), std::string::npos) << output();
}

TEST_F(Shifts, ThatAreIllPosedAreRefused) {
  load(QUDA_WILSON_DSLASH, tiny);
  set_shifts({0.1, NAN});
  EXPECT_TRUE(refused([&] { invert_shifted(source()); }, {"offset[1]", "finite"}));
  set_shifts({0.1, 0.2});
  param.tol_offset[1] = -1;
  EXPECT_TRUE(refused([&] { invert_shifted(source()); }, {"tol_offset[1] is -1"}));
  param.solution_type = QUDA_MATPC_SOLUTION;
  EXPECT_TRUE(refused([&] { invert_shifted(source()); }, {"cannot be shifted", "QUDA_MATPCDAG_MATPC_SOLUTION"}));
}

} // namespace
} // namespace quiver::test
