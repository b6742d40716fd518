// The exact one-flavour operator, against its definition by the plain reference's matrices along the fifth dimension.
#include "solvers/fixture.hpp"

namespace quiver::test::one_flavour_tests {
namespace {

constexpr double b5 = 1.7;
constexpr double c5 = 0.6;

class OneFlavour : public Solvers, public testing::WithParamInterface<int> {
protected:
  OneFlavour() {
    param.solution_type = QUDA_MAT_SOLUTION;
    param.Ls = 5;
    param.eofa_pm = GetParam();
    param.eofa_shift = GetParam() == 1 ? -1 : 0.7;
    param.mass = param.mq1 = 0.1;
    param.mq2 = 0.2;
    param.mq3 = 0.9;
    for (int s = 0; s < param.Ls; s++) set_mobius_slice(param, s, b5, c5);
    load(QUDA_MOBIUS_DWF_DSLASH, tiny);
    mobius = param;
    b = source();
    param.dslash_type = QUDA_MOBIUS_DWF_EOFA_DSLASH;
  }

  [[nodiscard]] reference::Fifth fifth(double mass, double u, double v) const {
    return {mass, std::vector<reference::Complex>(param.Ls, u), std::vector<reference::Complex>(param.Ls, v)};
  }

  [[nodiscard]] Spinor expected(const Spinor& psi) const {
    const double sign = param.eofa_pm == 1 ? 1 : -1;
    const Spinor chiral = fifth_term(fifth(param.mq1, b5, c5), 0.5 * (psi + sign * (reference::gamma5() * psi)));
    const auto k = [&](double mass) {
      return fifth_term(fifth(mass, 1, -1), fifth_inverse(fifth(mass, b5, c5), chiral));
    };
    return reference::Operator(*background, mobius).mat(psi) +
           sign * param.eofa_shift / (b5 * (4 + param.m5) + 1) * (k(param.mq3) - k(param.mq2));
  }

  QudaInvertParam mobius{};
  std::optional<Spinor> b;
};

TEST_P(OneFlavour, IsMoebiusPlusTheDifferenceOfTwoMassTerms) {
  const Spinor image = mat(*b);
  EXPECT_TRUE(close(image, expected(*b)));
  EXPECT_GT(relative_distance(image, reference::Operator(*background, mobius).mat(*b)), 0.01);
  param.dagger = QUDA_DAG_YES;
  EXPECT_NEAR(std::abs(dot(*b, mat(image)) / norm2(image) - 1.0), 0, 1e-13);
}

TEST_P(OneFlavour, IsSolvedInEveryEvenOddForm) {
  use_cg();
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  for (const QudaMatPCType form : even_odd_forms) {
    param.matpc_type = form;
    EXPECT_TRUE(close(expected(invert(*b)), *b, 1000 * param.tol)) << form;
  }
}

TEST_P(OneFlavour, NeedsOneChiralityAndConstantCoefficients) {
  set_mobius_slice(param, 2, b5, 0.5);
  EXPECT_TRUE(refused([&] { mat(*b); }, {"one-flavour", "slice 2"}));
  param.eofa_pm = -1;
  EXPECT_TRUE(refused([&] { mat(*b); }, {"eofa_pm is -1"}));
}

INSTANTIATE_TEST_SUITE_P(Chirality, OneFlavour, testing::Values(0, 1));

} // namespace
} // namespace quiver::test::one_flavour_tests
