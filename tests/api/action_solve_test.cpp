// What every action inherits from the solvers, with residuals that the host recomputes.
#include "api/actions.hpp"

namespace quiver::test {
namespace {

class ActionSolves : public Api, public testing::WithParamInterface<ActionCase> {
protected:
  ActionSolves() {
    GetParam().adjust(param);
    load(GetParam().type, {2, 2, 2, 4});
    param.inv_type = QUDA_CG_INVERTER;
    param.solve_type = QUDA_NORMOP_PC_SOLVE;
    param.tol = 1e-8;
  }

  // The equation is met less well than its normal form, by the condition of the operator.
  [[nodiscard]] testing::AssertionResult agrees(const reference::Residuals& r, double claimed) const {
    if (claimed <= param.tol && std::abs(r.iterated - claimed) <= 1e-13 * r.sensitivity && r.full <= 100 * param.tol)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the library finds " << claimed << ", the host " << r.iterated << ", and "
                                       << r.full << " for the equation";
  }

  testing::AssertionResult solves_for(const Spinor& b) {
    const Spinor x = invert(b);
    return agrees(host().residuals(x, b), param.true_res[0]);
  }

  static std::vector<void*> pointers_to(std::vector<Spinor>& fields) {
    std::vector<void*> all(fields.size());
    std::ranges::transform(fields, all.begin(), &Spinor::data);
    return all;
  }
};

// The first four have suites of their own.
INSTANTIATE_TEST_SUITE_P(Solvers, ActionSolves, testing::ValuesIn(action_cases.begin() + 4, action_cases.end()),
                         name_of_action);

// Any two of form, equation, dagger and normalisation meet in most of their pairs.
TEST_P(ActionSolves, InEveryFormAndNormalisation) {
  constexpr std::array solutions{QUDA_MAT_SOLUTION, QUDA_MAT_SOLUTION, QUDA_MATPC_SOLUTION,
                                 QUDA_MATPCDAG_MATPC_SOLUTION};
  for (int k = 0; k < 16; k++) {
    param.matpc_type = even_odd_forms.at(k % 4);
    param.solution_type = solutions.at(k / 4);
    param.dagger = daggers.at((k + k / 4) % 2);
    param.mass_normalization = normalisations.at(k % 3);
    param.solve_type = k < 12 && k % 3 == 1 ? QUDA_NORMERR_PC_SOLVE : QUDA_NORMOP_PC_SOLVE;
    EXPECT_TRUE(solves_for(source())) << "case " << k;
  }
  param.solution_type = QUDA_MAT_SOLUTION;
  param.solve_type = QUDA_NORMOP_SOLVE;
  EXPECT_TRUE(solves_for(source()));
}

// With four slices, the batch has more of them than a batch may have sources.
TEST_P(ActionSolves, ALargeBatchInMixedPrecision) {
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  param.tol = 1e-5;
  param.num_src = 33;
  std::vector<Spinor> b;
  b.reserve(param.num_src);
  for (int k = 0; k < param.num_src; k++) b.push_back(ranks().local(source(Sites::all, k)));
  std::vector<Spinor> x = b;
  invertMultiSrcQuda(pointers_to(x).data(), pointers_to(b).data(), &param);
  for (const int k : {0, 17, 32})
    EXPECT_TRUE(agrees(host().residuals(ranks().gather(x[k]), source(Sites::all, k)), param.true_res[k])) << k;
}

TEST_P(ActionSolves, SeveralShifts) {
  param.solution_type = QUDA_MATPCDAG_MATPC_SOLUTION;
  param.mass_normalization = QUDA_MASS_NORMALIZATION;
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  param.num_offset = 3;
  for (int i = 0; i < 3; i++) {
    param.offset[i] = 0.7 * i * i;
    param.tol_offset[i] = param.tol;
  }
  Spinor b = ranks().local(source());
  std::vector<Spinor> x(3, b);
  invertMultiShiftQuda(pointers_to(x).data(), b.data(), &param);
  for (int i = 0; i < 3; i++)
    EXPECT_TRUE(
        agrees(host().shifted_residuals(ranks().gather(x[i]), source(), param.offset[i]), param.true_res_offset[i]))
        << i;
}

TEST_P(ActionSolves, FromTheirHistory) {
  param.chrono_make_resident = param.chrono_use_resident = 1;
  param.chrono_max_dim = 2;
  for (const int seed : {0, 1}) EXPECT_TRUE(solves_for(source(Sites::all, seed)));
  param.tol *= 10;
  EXPECT_TRUE(solves_for(source(Sites::all, 0) - 0.5 * source(Sites::all, 1)));
  EXPECT_EQ(param.iter, 0);
}

using Hermitian = Api;

TEST_F(Hermitian, CgRunsOnTheLaplacianItself) {
  load(QUDA_LAPLACE_DSLASH, small);
  param.inv_type = QUDA_CG_INVERTER;
  param.gamma_basis = QUDA_INVALID_GAMMA_BASIS;
  for (const QudaSolveType type : {QUDA_DIRECT_SOLVE, QUDA_DIRECT_PC_SOLVE}) {
    param.solve_type = type;
    EXPECT_TRUE(solves()) << type;
  }
}

} // namespace
} // namespace quiver::test
