// The equations that invertQuda solves, with residuals that the host recomputes.
#include "api/fixture.hpp"

#include <set>

namespace quiver::test {
namespace {

using Solves = Api;
using Pair = std::pair<QudaSolutionType, QudaSolveType>;

constexpr Pair any_action[] = {
    {QUDA_MAT_SOLUTION, QUDA_DIRECT_SOLVE},        {QUDA_MAT_SOLUTION, QUDA_DIRECT_PC_SOLVE},
    {QUDA_MAT_SOLUTION, QUDA_NORMOP_SOLVE},        {QUDA_MAT_SOLUTION, QUDA_NORMERR_SOLVE},
    {QUDA_MATDAG_MAT_SOLUTION, QUDA_DIRECT_SOLVE}, {QUDA_MATDAG_MAT_SOLUTION, QUDA_NORMOP_SOLVE},
    {QUDA_MATPC_SOLUTION, QUDA_DIRECT_PC_SOLVE}};
// These square the even-odd operator.
constexpr Pair wilson_only[] = {{QUDA_MAT_SOLUTION, QUDA_NORMOP_PC_SOLVE},
                                {QUDA_MAT_SOLUTION, QUDA_NORMERR_PC_SOLVE},
                                {QUDA_MATPC_SOLUTION, QUDA_NORMOP_PC_SOLVE},
                                {QUDA_MATPC_SOLUTION, QUDA_NORMERR_PC_SOLVE},
                                {QUDA_MATPCDAG_MATPC_SOLUTION, QUDA_DIRECT_PC_SOLVE},
                                {QUDA_MATPCDAG_MATPC_SOLUTION, QUDA_NORMOP_PC_SOLVE}};

class Equations : public Api {
protected:
  // Solves those that the action has, and expects the rest to be refused.
  void check_every_pair(QudaDslashType action) {
    load(action, action == QUDA_ASQTAD_DSLASH ? small : LocalExtents{4, 2, 2, 6});
    std::set<Pair> valid(std::begin(any_action), std::end(any_action));
    if (!reference::is_staggered(param)) valid.insert(std::begin(wilson_only), std::end(wilson_only));
    for (const QudaSolutionType solution :
         {QUDA_MAT_SOLUTION, QUDA_MATDAG_MAT_SOLUTION, QUDA_MATPC_SOLUTION, QUDA_MATPCDAG_MATPC_SOLUTION})
      for (const QudaSolveType solve : {QUDA_DIRECT_SOLVE, QUDA_DIRECT_PC_SOLVE, QUDA_NORMOP_SOLVE,
                                        QUDA_NORMOP_PC_SOLVE, QUDA_NORMERR_SOLVE, QUDA_NORMERR_PC_SOLVE}) {
        SCOPED_TRACE(testing::Message() << "solution_type " << solution << ", solve_type " << solve);
        param.solution_type = solution;
        param.solve_type = solve;
        const bool hermitian =
            solve != QUDA_DIRECT_SOLVE && (solve != QUDA_DIRECT_PC_SOLVE || reference::is_staggered(param));
        param.inv_type = hermitian ? QUDA_CG_INVERTER : QUDA_BICGSTAB_INVERTER;
        if (valid.contains({solution, solve}))
          check_every_form(solve != QUDA_DIRECT_SOLVE && solve != QUDA_NORMOP_SOLVE && solve != QUDA_NORMERR_SOLVE);
        else
          EXPECT_TRUE(refused([&] { invert(source()); }, {"invertQuda", "_SOLVE"}));
      }
  }

private:
  void check_every_form(bool even_odd) {
    for (const QudaMatPCType form : std::span(even_odd_forms).first(even_odd ? 4 : 1))
      for (const QudaMassNormalization normalisation : normalisations)
        for (const QudaDagType dagger : daggers) {
          param.matpc_type = form;
          param.mass_normalization = normalisation;
          param.dagger = dagger;
          EXPECT_TRUE(solves()) << "form " << form << ", normalisation " << normalisation << ", dagger " << dagger;
        }
  }
};

TEST_F(Equations, OfWilsonQuarksAreSolvedOrRefused) { check_every_pair(QUDA_WILSON_DSLASH); }
TEST_F(Equations, OfCloverQuarksAreSolvedOrRefused) { check_every_pair(QUDA_CLOVER_WILSON_DSLASH); }
TEST_F(Equations, OfStaggeredQuarksAreSolvedOrRefused) { check_every_pair(QUDA_STAGGERED_DSLASH); }
TEST_F(Equations, OfAsqtadQuarksAreSolvedOrRefused) { check_every_pair(QUDA_ASQTAD_DSLASH); }

TEST_F(Solves, ReachTheToleranceInEveryMixOfPrecisions) {
  set_compression(QUDA_RECONSTRUCT_12);
  for (const auto& [method, solve] :
       {std::pair{QUDA_CG_INVERTER, QUDA_NORMOP_PC_SOLVE}, {QUDA_BICGSTAB_INVERTER, QUDA_DIRECT_PC_SOLVE}})
    for (const QudaPrecision outer : {QUDA_DOUBLE_PRECISION, QUDA_SINGLE_PRECISION})
      for (const QudaPrecision sloppy : {QUDA_SINGLE_PRECISION, QUDA_HALF_PRECISION, QUDA_QUARTER_PRECISION}) {
        set_precision(outer);
        gauge.cuda_prec_sloppy = param.cuda_prec_sloppy = param.clover_cuda_prec_sloppy = sloppy;
        load(QUDA_CLOVER_WILSON_DSLASH, small);
        param.inv_type = method;
        param.solve_type = solve;
        param.tol = outer == QUDA_DOUBLE_PRECISION ? 1e-12 : 1e-5;
        EXPECT_TRUE(solves()) << "method " << method << ", " << outer << " and " << sloppy << " bytes";
      }
}

TEST_F(Solves, OfABatchEachHaveTheirOwnResidual) {
  load(QUDA_CLOVER_WILSON_DSLASH, small);
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  param.num_src = 3;
  const std::array sources{source(Sites::all, 0), 1e-12 * source(Sites::all, 1), source(Sites::all, 2)};
  std::array b{ranks().local(sources[0]), ranks().local(sources[1]), ranks().local(sources[2])};
  std::array x = b;
  std::array b_pointers{b[0].data(), b[1].data(), b[2].data()};
  std::array x_pointers{x[0].data(), x[1].data(), x[2].data()};
  invertMultiSrcQuda(x_pointers.data(), b_pointers.data(), &param);
  for (int k = 0; k < 3; k++) EXPECT_TRUE(solved(ranks().gather(x.at(k)), sources.at(k), k)) << k;
}

TEST_F(Solves, TakeAGuessInTheCallersBasisAndNormalisation) {
  load(QUDA_CLOVER_WILSON_DSLASH, small);
  param.gamma_basis = QUDA_DIRAC_PAULI_GAMMA_BASIS;
  param.mass_normalization = QUDA_MASS_NORMALIZATION;
  const Spinor first = invert(source());
  Spinor x = ranks().local(first);
  param.use_init_guess = QUDA_USE_INIT_GUESS_YES;
  param.tol = 1e-8;
  invertQuda(x.data(), ranks().local(source()).data(), &param);
  EXPECT_EQ(param.iter, 0);
  EXPECT_TRUE(close(ranks().gather(x), first));
}

TEST_F(Solves, ReportTheirWorkAndTheAction) {
  load(QUDA_WILSON_DSLASH, small);
  param.compute_action = 1;
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  const Spinor x = invert(source());
  const reference::Complex action = dot(source(), x);
  EXPECT_LE(std::abs(reference::Complex(param.action[0], param.action[1]) - action), 1e-13 * std::abs(action));
  EXPECT_GT(param.secs, 0);
  const double hops = 1e-9 * 1320 * static_cast<double>(x.lattice.volume()) * 2 * param.iter;
  EXPECT_GT(param.gflops, 0.9 * hops);
  EXPECT_LT(param.gflops, 3 * hops);
}

TEST_F(Solves, ThatRunOutOfIterationsWarnAndGiveTheTrueResidual) {
  load(QUDA_WILSON_DSLASH, small);
  param.maxiter = 2;
  const double residual = host().residuals(invert(source()), source()).iterated;
  EXPECT_EQ(param.iter, 2);
  EXPECT_GT(residual, param.tol);
  EXPECT_NEAR(param.true_res[0], residual, 1e-13);
  EXPECT_EQ(warnings(), 1) << output();
}

} // namespace
} // namespace quiver::test
