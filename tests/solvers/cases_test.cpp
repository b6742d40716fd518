// Hard inputs, preconditioners, and settings that are refused.
#include "interface/session.hpp"
#include "solvers/batches.hpp"
#include "solvers/fixture.hpp"

namespace quiver::test {
namespace {

using Stopping = Solvers;
using Batches = Solvers;
using Schwarz = Solvers;
using Settings = Solvers;

TEST_F(Stopping, DoesNotDependOnTheScaleOfTheSourceInAnyPrecision) {
  param.kappa = 0.2;
  load(QUDA_CLOVER_WILSON_DSLASH, {4, 4, 2, 4});
  for (const bool cg : {false, true})
    for (const QudaPrecision sloppy : precisions) {
      if (cg) use_cg();
      param.cuda_prec_sloppy = sloppy;
      const Spinor x = invert(source());
      const int iterations = param.iter;
      for (const double scale : {1e-30, 1e-8, 1e30}) {
        SCOPED_TRACE(testing::Message() << "CG " << cg << ", " << sloppy << " bytes, scale " << scale);
        const Spinor scaled = invert(scale * source());
        EXPECT_TRUE(solved(scaled, scale * source()));
        EXPECT_TRUE(close(scaled, scale * x, 1e-7));
        EXPECT_NEAR(param.iter, iterations, 0.1 * iterations);
      }
    }
}

TEST_F(Stopping, ByTheHeavyQuarkTestIsAlikeForPointSourcesOnEitherParity) {
  load(QUDA_ASQTAD_DSLASH, {4, 4, 4, 16});
  use_cg();
  param.mass_normalization = QUDA_MASS_NORMALIZATION;
  param.solution_type = QUDA_MAT_SOLUTION;
  param.residual_type = QUDA_HEAVY_QUARK_RESIDUAL;
  param.tol_hq = 1e-8;
  for (const QudaPrecision sloppy : precisions) {
    param.cuda_prec_sloppy = sloppy;
    std::vector<int> iterations;
    for (const bool odd : {true, false}) {
      Spinor b = 0.0 * source();
      *b.at(odd ? b.lattice.half_volume() : 0) = 1;
      const double heavy_quark = host().residuals(invert(b), b).heavy_quark;
      EXPECT_LE(heavy_quark, param.tol_hq) << sloppy << " bytes";
      EXPECT_NEAR(param.true_res_hq[0], heavy_quark, 1e-13) << sloppy << " bytes";
      iterations.push_back(param.iter);
    }
    EXPECT_NEAR(iterations[0], iterations[1], 0.25 * iterations[1]) << sloppy << " bytes";
  }
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(Stopping, ComesSoonWhenSinglePrecisionCanDoNoBetter) {
  set_precision(QUDA_SINGLE_PRECISION);
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  param.verbosity = QUDA_SUMMARIZE;
  param.kappa = 0.12;
  load(QUDA_CLOVER_WILSON_DSLASH, {8, 8, 8, 8});
  for (const bool cg : {false, true}) {
    if (cg) use_cg();
    param.tol = 1e-14;
    param.maxiter = 100000;
    const Spinor x = invert(source());
    const double residual = host().residuals(x, source()).iterated;
    EXPECT_LT(param.iter, 100);
    EXPECT_TRUE(is_finite(x));
    EXPECT_LT(residual, 1e-6);
    EXPECT_GT(param.true_res[0], 1e-8);
    EXPECT_LT(param.true_res[0], 1e-6);
  }
  EXPECT_NE(output().find("not converged: stalled"), std::string::npos) << output();
  EXPECT_EQ(output().find("Convergence at"), std::string::npos) << output();
}

TEST_F(Batches, OfAnySizeGiveEachSourceItsOwnResidual) {
  load(QUDA_CLOVER_WILSON_DSLASH, tiny);
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  for (const int count : {1, 5, 13, 128}) {
    const Spinors b = ragged(count);
    expect_solved(invert_all(b), b);
  }
}

TEST_F(Batches, GiveTheSameBitsWhenTheyAreSplit) {
  load(QUDA_CLOVER_WILSON_DSLASH, tiny);
  use_cg();
  param.solution_type = QUDA_MAT_SOLUTION;
  const Spinors b = ragged(7);
  const Spinors whole = invert_all(b);
  const std::size_t whole_peak = library_device().memory_use().peak;
  const Variable most("QUDA_MAX_MULTI_RHS", "3");
  restart();
  reload();
  const Spinors parts = invert_all(b);
  expect_solved(parts, b);
  for (std::size_t k = 0; k < b.size(); k++) EXPECT_TRUE(same_bits(parts[k].values, whole[k].values)) << k;
  EXPECT_LT(library_device().memory_use().peak, whole_peak);

  Spinors spoilt = b;
  spoilt[4].values[0] = NAN;
  EXPECT_TRUE(refused([&] { invert_all(spoilt); }, {"counting from source 3", "source 1 holds a NaN"}));

  set_shifts({0, 0.1, 0.2, 0.3, 0.4});
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  const Spinors shifted = invert_shifted(source());
  for (int i = 0; i < param.num_offset; i++)
    EXPECT_LE(host().shifted_residuals(shifted[i], source(), param.offset[i]).iterated, param.tol) << i;
}

TEST_F(Batches, AreNoLargerThanFitsTheDevice) {
  Context& context = api::current_session()->context;
  const Field none(Lattice(context, {16, 16, 16, 16}), Shape::wilson(1), Format::f64, 0);
  const auto vectors = static_cast<int>(context.device.info().memory / none.vector_bytes());
  EXPECT_GT(most_resident(none), vectors / 10);
  EXPECT_LT(most_resident(none), vectors / 4);
  const int for_cg = largest_batch(none, {});
  EXPECT_GT(for_cg, vectors / 30); // a source has 17 vectors
  EXPECT_LT(for_cg, vectors / 5);
  EXPECT_LT(largest_batch(none, {.method = Method::gcr, .krylov_size = 20}), vectors / 42);
  EXPECT_EQ(largest_batch(none, {}, {.in_all = vectors}), 1);
}

TEST_F(Batches, MakeGcrRestartSoonerIfItsPrecisionRisesOnAFullDevice) {
  Context& context = api::current_session()->context;
  const Field r(Lattice(context, ranks().global_lattice(small).extents()), Shape::wilson(1), Format::f64, 3);
  const SolverSettings settings{.method = Method::gcr, .sloppy = Format::f32, .krylov_size = 20};
  EXPECT_EQ(restart_length(r, settings), 20);
  const_cast<DeviceInfo&>(context.device.info()).memory = context.device.memory_use().live;
  EXPECT_EQ(restart_length(r, settings), 10);
}

TEST_F(Schwarz, NeedsFewerOuterIterationsThoughMostRanksSeeNoSource) {
  load(QUDA_CLOVER_WILSON_DSLASH, {4, 4, 4, 4});
  param.inv_type = QUDA_GCR_INVERTER;
  param.kappa = 0.14;
  param.tol = 1e-6;
  Spinor b = 0.0 * source();
  *b.at(0) = 1;
  EXPECT_TRUE(solved(invert(b), b));
  const int plain = param.iter;
  use_inner_solver(QUDA_MR_INVERTER, QUDA_ADDITIVE_SCHWARZ);
  EXPECT_TRUE(solved(invert(b), b));
  const int one_sweep = param.iter;
  EXPECT_LE(one_sweep, plain);
  param.precondition_cycle = 3;
  EXPECT_TRUE(solved(invert(b), b));
  EXPECT_LT(param.iter, one_sweep);
}

// With zero beyond its edge, one rank's operator is not the periodic one, so even an exact inner solve is no inverse.
TEST_F(Schwarz, TakesNothingAcrossTheEdgeOfARank) {
  const Variable halos("QUIVER_PARTITION", "15");
  restart();
  load(QUDA_WILSON_DSLASH, tiny);
  param.inv_type = QUDA_GCR_INVERTER;
  param.tol = 1e-6;
  std::vector<int> iterations;
  for (const QudaSchwarzType schwarz : {QUDA_INVALID_SCHWARZ, QUDA_ADDITIVE_SCHWARZ}) {
    use_inner_solver(QUDA_BICGSTAB_INVERTER, schwarz);
    param.cuda_prec_precondition = QUDA_DOUBLE_PRECISION;
    param.tol_precondition = 1e-8;
    param.maxiter_precondition = 100;
    EXPECT_TRUE(solves());
    iterations.push_back(param.iter);
  }
  EXPECT_EQ(iterations[0], 1);
  EXPECT_GT(iterations[1], 5);
}

TEST_F(Settings, OfAnyInnerSolverSpeedUpGcr) {
  load(QUDA_CLOVER_WILSON_DSLASH, tiny);
  param.inv_type = QUDA_GCR_INVERTER;
  ASSERT_TRUE(solves());
  const int plain = param.iter;
  for (const QudaInverterType inner :
       {QUDA_CG_INVERTER, QUDA_BICGSTAB_INVERTER, QUDA_BICGSTABL_INVERTER, QUDA_MR_INVERTER, QUDA_GCR_INVERTER,
        QUDA_CA_GCR_INVERTER, QUDA_CA_CG_INVERTER}) {
    use_inner_solver(inner);
    EXPECT_TRUE(solves()) << "inner solver " << inner;
    EXPECT_LT(param.iter, plain) << "inner solver " << inner;
  }
}

TEST_F(Settings, ThatCannotWorkAreNamed) {
  load(QUDA_WILSON_DSLASH, tiny);
  const auto is_refused = [&](QudaInverterType type, const std::function<void()>& change,
                              std::initializer_list<const char*> words) {
    const QudaInvertParam before = param;
    param.inv_type = type;
    change();
    const testing::AssertionResult result = refused([&] { invert(source()); }, words);
    param = before;
    return result;
  };
  EXPECT_TRUE(is_refused(QUDA_GCR_INVERTER, [&] { param.gcrNkrylov = 0; }, {"gcrNkrylov is 0", "1 to 512"}));
  EXPECT_TRUE(is_refused(QUDA_CA_GCR_INVERTER, [&] { param.gcrNkrylov = 17; }, {"gcrNkrylov is 17", "1 to 16"}));
  EXPECT_TRUE(is_refused(QUDA_MR_INVERTER, [&] { param.omega = 2; }, {"omega is 2"}));
  EXPECT_TRUE(is_refused(QUDA_CA_CG_INVERTER, [] {}, {"Hermitian"}));
  EXPECT_TRUE(is_refused(QUDA_CA_GCR_INVERTER, [&] { param.ca_basis = QUDA_CHEBYSHEV_BASIS, param.ca_lambda_max = 0; },
                         {"ca_lambda_max is 0"}));
  EXPECT_TRUE(is_refused(QUDA_GCR_INVERTER, [&] { param.inv_type_precondition = QUDA_MR_INVERTER; },
                         {"maxiter_precondition is not set"}));
  EXPECT_TRUE(is_refused(QUDA_GCR_INVERTER, [&] { use_inner_solver(QUDA_MR_INVERTER, QUDA_MULTIPLICATIVE_SCHWARZ); },
                         {"QUDA_MULTIPLICATIVE_SCHWARZ", "QUDA_ADDITIVE_SCHWARZ"}));
  EXPECT_TRUE(solves());
}

} // namespace
} // namespace quiver::test
