// What every solver promises. A new one joins the list at the end.
#include "solvers/fixture.hpp"

namespace quiver::test {
namespace {

struct Solver {
  const char* name;
  QudaInverterType type;
  QudaCABasis basis = QUDA_POWER_BASIS;
  QudaInverterType inner = QUDA_INVALID_INVERTER;
  QudaSchwarzType schwarz = QUDA_INVALID_SCHWARZ;
  bool block = false;
};

void PrintTo(const Solver& solver, std::ostream* out) { *out << solver.name; }

class Contract : public Solvers, public testing::WithParamInterface<Solver> {
protected:
  Contract() {
    const Solver& solver = GetParam();
    if (solver.block) {
      const Variable use("QUIVER_USE", "block=on");
      restart();
    }
    load(QUDA_CLOVER_WILSON_DSLASH, tiny);
    if (solver.type == QUDA_CG_INVERTER || solver.type == QUDA_PCG_INVERTER || solver.type == QUDA_CA_CG_INVERTER)
      use_cg();
    param.inv_type = solver.type;
    param.ca_basis = param.ca_basis_precondition = solver.basis;
    param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
    if (solver.inner != QUDA_INVALID_INVERTER) use_inner_solver(solver.inner, solver.schwarz);
  }

  // A block gets a second source, of the same size.
  Spinor solve(const Spinor& b, const Spinors& guess = {}) {
    if (!GetParam().block) return invert_all({b}, guess)[0];
    const Spinor other = guess.empty() ? std::sqrt(norm2(b)) * noise(9) : b;
    return invert_all({b, other}, guess.empty() ? guess : Spinors(2, guess[0]))[0];
  }

  // The iterations between two looks at the residual.
  [[nodiscard]] int stride() const {
    const QudaInverterType type = param.inv_type;
    return type == QUDA_BICGSTABL_INVERTER || (type >= QUDA_CA_CG_INVERTER && type <= QUDA_CA_GCR_INVERTER)
               ? param.gcrNkrylov
               : 1;
  }
};

TEST_P(Contract, ReachesTheTrueResidualInEveryPrecision) {
  for (const QudaPrecision sloppy : precisions) {
    param.cuda_prec_sloppy = sloppy;
    EXPECT_TRUE(solved(solve(source()), source())) << sloppy << " bytes";
    EXPECT_GT(param.iter, 0);
  }
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_P(Contract, GivesZeroForAZeroSource) {
  EXPECT_EQ(norm2(solve(0.0 * source())), 0);
  EXPECT_EQ(param.iter, 0);
  EXPECT_EQ(param.true_res[0], 0);
}

TEST_P(Contract, RefusesANaNAndStaysUsable) {
  Spinor b = source();
  b.values[5] = NAN;
  EXPECT_TRUE(refused([&] { solve(b); }, {"source 0", "NaN"}));
  EXPECT_TRUE(solved(solve(source()), source()));
}

TEST_P(Contract, HasNoScaleOfItsOwn) {
  const Spinor x = solve(source());
  const int iterations = param.iter;
  for (const double scale : {1e-30, 1e30}) {
    const Spinor scaled = solve(scale * source());
    EXPECT_TRUE(solved(scaled, scale * source())) << scale;
    EXPECT_TRUE(close(scaled, scale * x, 1e-8)) << scale;
    EXPECT_NEAR(param.iter, iterations, std::max<double>(stride(), 0.1 * iterations)) << scale;
  }
}

TEST_P(Contract, KeepsAConvergedGuessAndImprovesAPoorOne) {
  param.tol = 1e-12;
  const Spinor x = solve(source());
  const int from_zero = param.iter;
  param.use_init_guess = QUDA_USE_INIT_GUESS_YES;
  EXPECT_TRUE(solved(solve(source(), {x + 1e-8 * noise(3)}), source()));
  EXPECT_LT(param.iter, from_zero);

  param.tol = 1e-8;
  param.true_res[0] = -1;
  const Spinor kept = solve(source(), {x});
  EXPECT_EQ(param.iter, 0);
  EXPECT_TRUE(close(kept, x));
  EXPECT_TRUE(solved(kept, source()));
}

TEST_P(Contract, GivesUpAnUnreachableToleranceAndSaysSo) {
  param.tol = 1e-20;
  param.maxiter = 100000;
  const double residual = host().residuals(solve(source()), source()).iterated;
  EXPECT_LT(param.iter, 500);
  EXPECT_LT(residual, 1e-14);
  EXPECT_GT(param.true_res[0], 1e-17);
  EXPECT_LT(param.true_res[0], 1e-14);
  EXPECT_NE(output().find("not converged"), std::string::npos) << output();
  EXPECT_NE(output().find("going on in double precision"), std::string::npos) << output();
}

TEST_P(Contract, StopsAtItsIterationLimitWithTheTrueResidual) {
  param.maxiter = 3;
  const double residual = host().residuals(solve(source()), source()).iterated;
  EXPECT_EQ(param.iter, 3);
  EXPECT_LT(residual, 1);
  EXPECT_NEAR(param.true_res[0], residual, 1e-13);
  EXPECT_NE(output().find("iteration limit"), std::string::npos) << output();
}

TEST_P(Contract, MeetsTheAbsoluteTest) {
  if (param.solve_type == QUDA_NORMOP_PC_SOLVE) param.solution_type = QUDA_MATPCDAG_MATPC_SOLUTION;
  param.residual_type = QUDA_L2_ABSOLUTE_RESIDUAL;
  param.tol = 1e-3;
  const Spinor b = 1e4 * source();
  const double absolute = host().residuals(solve(b), b).iterated * std::sqrt(norm2(b));
  EXPECT_LE(absolute, param.tol);
  EXPECT_GT(absolute, 1e-4 * param.tol);
}

TEST_P(Contract, MeetsTheHeavyQuarkTest) {
  param.residual_type = QUDA_HEAVY_QUARK_RESIDUAL;
  param.tol_hq = 1e-7;
  param.heavy_quark_check = 2;
  const double heavy_quark = host().residuals(solve(source()), source()).heavy_quark;
  EXPECT_LE(heavy_quark, param.tol_hq);
  EXPECT_GT(heavy_quark, 1e-5 * param.tol_hq);
  EXPECT_NEAR(param.true_res_hq[0], heavy_quark, 1e-13);
}

TEST_P(Contract, SolvesARaggedBatch) {
  const Spinors b = ragged(5);
  expect_solved(invert_all(b), b);
  EXPECT_EQ(warnings(), 0) << output();
}

constexpr QudaCABasis power = QUDA_POWER_BASIS;
constexpr QudaCABasis chebyshev = QUDA_CHEBYSHEV_BASIS;

constexpr Solver solvers[] = {
    {"cg", QUDA_CG_INVERTER},
    {.name = "block_cg", .type = QUDA_CG_INVERTER, .block = true},
    {"pcg_with_schwarz", QUDA_PCG_INVERTER, power, QUDA_CG_INVERTER, QUDA_ADDITIVE_SCHWARZ},
    {"cgne", QUDA_CGNE_INVERTER},
    {"cgnr", QUDA_CGNR_INVERTER},
    {"ca_cg_power", QUDA_CA_CG_INVERTER},
    {"ca_cg_chebyshev", QUDA_CA_CG_INVERTER, chebyshev},
    {"ca_cgne", QUDA_CA_CGNE_INVERTER, chebyshev},
    {"ca_cgnr", QUDA_CA_CGNR_INVERTER, chebyshev},
    {"bicgstab", QUDA_BICGSTAB_INVERTER},
    {"bicgstab_l", QUDA_BICGSTABL_INVERTER},
    {"gcr", QUDA_GCR_INVERTER},
    {"gcr_with_ca_gcr", QUDA_GCR_INVERTER, power, QUDA_CA_GCR_INVERTER},
    {"gcr_with_schwarz", QUDA_GCR_INVERTER, power, QUDA_MR_INVERTER, QUDA_ADDITIVE_SCHWARZ},
    {"ca_gcr_power", QUDA_CA_GCR_INVERTER},
    {"ca_gcr_chebyshev", QUDA_CA_GCR_INVERTER, chebyshev},
    {"mr", QUDA_MR_INVERTER},
};

INSTANTIATE_TEST_SUITE_P(EverySolver, Contract, testing::ValuesIn(solvers), testing::PrintToStringParamName());

} // namespace
} // namespace quiver::test
