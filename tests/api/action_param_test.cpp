// The members that only twisted, domain-wall and Laplace operators read.
#include "api/actions.hpp"

#include <cmath>

namespace quiver::test {
namespace {

class ActionMembers : public Api {
protected:
  static constexpr LocalExtents tiny{2, 2, 2, 4};

  // The output keeps its contents, and the unchanged parameters work afterwards.
  testing::AssertionResult refuses(const std::function<void(QudaInvertParam&)>& change,
                                   std::initializer_list<const char*> words) {
    QudaInvertParam changed = param;
    change(changed);
    Spinor in = ranks().local(source());
    Spinor out = in;
    const testing::AssertionResult result = refused([&] { MatQuda(out.data(), in.data(), &changed); }, words);
    EXPECT_TRUE(same_bits(out.values, in.values));
    return result ? close(mat(source()), host().mat(source())) : result;
  }

  const QudaInvertParam blank = newQudaInvertParam();
};

TEST_F(ActionMembers, OfTwistedQuarksAreChecked) {
  load(QUDA_TWISTED_MASS_DSLASH, tiny);
  EXPECT_TRUE(refuses([&](auto& p) { p.mu = blank.mu; }, {"mu is not set"}));
  EXPECT_TRUE(refuses([](auto& p) { p.mu = INFINITY; }, {"mu is inf"}));
  EXPECT_TRUE(refuses([&](auto& p) { p.twist_flavor = blank.twist_flavor; }, {"twist_flavor is not set"}));
  EXPECT_TRUE(refuses([](auto& p) { p.twist_flavor = QUDA_TWIST_NO; }, {"QUDA_TWIST_NO,", "QUDA_TWIST_SINGLET"}));
  EXPECT_TRUE(refuses([](auto& p) { p.dslash_type = QUDA_TWISTED_CLOVER_DSLASH; }, {"loadCloverQuda"}));
  EXPECT_TRUE(refused([&] { createCloverQuda(&param); }, {"QUDA_TWISTED_MASS_DSLASH", "QUDA_TWISTED_CLOVER_DSLASH"}));
  as_doublet(param);
  EXPECT_TRUE(refuses([&](auto& p) { p.epsilon = blank.epsilon; }, {"epsilon is not set"}));
  EXPECT_TRUE(refuses([](auto& p) { p.epsilon = -5; }, {"epsilon is -5", "kappa 0.11", "mu 0.7", "4.599"}));
  load(QUDA_TWISTED_CLOVER_DSLASH, tiny);
  EXPECT_TRUE(refuses([](auto& p) { p.epsilon = 4.7; }, {"epsilon is 4.7", "singular"}));
}

TEST_F(ActionMembers, OfDomainWallQuarksAreChecked) {
  load(QUDA_DOMAIN_WALL_DSLASH, tiny);
  EXPECT_TRUE(refuses([&](auto& p) { p.Ls = blank.Ls; }, {"Ls is not set"}));
  EXPECT_TRUE(refuses([](auto& p) { p.Ls = 1; }, {"Ls is 1", "2 to 32"}));
  EXPECT_TRUE(refuses([](auto& p) { p.Ls = 34; }, {"Ls is 34", "2 to 32"}));
  EXPECT_TRUE(refuses([](auto& p) { p.Ls = 3; }, {"Ls is 3", "even", "QUDA_DOMAIN_WALL_4D_DSLASH"}));
  EXPECT_TRUE(refuses([&](auto& p) { p.m5 = blank.m5; }, {"m5 is not set"}));
  EXPECT_TRUE(refuses([](auto& p) { p.m5 = -5; }, {"m5 is -5"}));
  EXPECT_TRUE(refuses([&](auto& p) { p.mass = blank.mass; }, {"mass is not set"}));
  load(QUDA_MOBIUS_DWF_DSLASH, tiny);
  EXPECT_TRUE(refuses([](auto& p) { set_mobius_slice(p, 2, 0, 0); }, {"b_5[2]", "both 0"}));
  EXPECT_TRUE(refuses([](auto& p) { set_mobius_slice(p, 3, 1, {0, NAN}); }, {"c_5[3] is nan"}));
  EXPECT_TRUE(refuses([](auto& p) { set_mobius_slice(p, 1, -0.4, 0.5); }, {"-0.4"})); // b (4 + m5) = -1
  param.dslash_type = QUDA_DOMAIN_WALL_4D_DSLASH;
  EXPECT_TRUE(refuses([](auto& p) { p.m5 = -4, p.mass = -1; }, {"singular", "-1"}));
}

TEST_F(ActionMembers, OfTheLaplacianAreChecked) {
  load(QUDA_LAPLACE_DSLASH, tiny);
  EXPECT_TRUE(refuses([&](auto& p) { p.laplace3D = blank.laplace3D; }, {"laplace3D is not set"}));
  EXPECT_TRUE(refuses([](auto& p) { p.laplace3D = 2; }, {"laplace3D is 2", "3", "4"}));
}

TEST_F(ActionMembers, MustAgreeBetweenRanks) {
  if (on_one_rank()) GTEST_SKIP() << "needs several ranks";
  const bool differs = ranks().rank() == 1;
  load(QUDA_TWISTED_MASS_DSLASH, tiny);
  EXPECT_TRUE(refuses([&](auto& p) { p.mu = differs ? 0.5 : p.mu; }, {"disagree", "mu=0.5"}));
  load(QUDA_MOBIUS_DWF_DSLASH, tiny);
  EXPECT_TRUE(refuses([&](auto& p) { p.Ls = differs ? 2 : p.Ls; }, {"disagree", "Ls=2"}));
  EXPECT_TRUE(refuses([&](auto& p) { set_mobius_slice(p, 3, {1, differs ? 2.0 : 0}, 0); }, {"disagree", "b_5[3]=1,2"}));
}

TEST_F(ActionMembers, WithoutKappaMatUndoesADomainWallSolve) {
  load(QUDA_MOBIUS_DWF_DSLASH, tiny);
  param.kappa = blank.kappa;
  param.mass_normalization = QUDA_MASS_NORMALIZATION;
  param.inv_type = QUDA_CG_INVERTER;
  param.solve_type = QUDA_NORMERR_PC_SOLVE;
  EXPECT_TRUE(close(mat(invert(source())), source(), 1e-9));
}

TEST_F(ActionMembers, MayAskForTheLargestFifthExtent) {
  param.Ls = QUDA_MAX_DWF_LS;
  param.solution_type = QUDA_MATPC_SOLUTION;
  for (const QudaDslashType type : {QUDA_DOMAIN_WALL_DSLASH, QUDA_MOBIUS_DWF_DSLASH}) {
    load(type, tiny);
    EXPECT_TRUE(close(mat_dag_mat(source()), host().mat_dag_mat(source()))) << type;
  }
}

TEST_F(ActionMembers, LeaveTheCloverTermAndItsTraceLogUntwisted) {
  for (const QudaTwistFlavorType flavours : {QUDA_TWIST_SINGLET, QUDA_TWIST_NONDEG_DOUBLET}) {
    param.twist_flavor = flavours;
    load(QUDA_TWISTED_CLOVER_DSLASH, tiny);
    EXPECT_NEAR(param.trlogA[1], trace_log(*background->clover)[1], 1e-11);
    const Spinor in = source(Sites::odd);
    for (const int inverse : {0, 1}) {
      const auto call = [&](void* to, void* from) { cloverQuda(to, from, &param, QUDA_ODD_PARITY, inverse); };
      EXPECT_TRUE(close(through(in, Sites::odd, call), host().clover(in, inverse != 0)));
    }
  }
}

} // namespace
} // namespace quiver::test
