// Bad input gets one message with the cause and the values, and the library goes on as if the call had not been made.
#include "api/fixture.hpp"

#include <cmath>

namespace quiver::test {
namespace {

using Words = std::initializer_list<const char*>;

class Refusals : public Api {
protected:
  Refusals() { load(QUDA_CLOVER_WILSON_DSLASH, small); }
  void TearDown() override { EXPECT_TRUE(solves()) << "after the refusals"; }

  testing::AssertionResult refused_harmlessly(const std::function<void()>& call, Words words) {
    const testing::AssertionResult result = refused(call, words);
    return result ? solves() << " in the next solve" : result;
  }

  // The links offered are not the resident ones.
  testing::AssertionResult load_is_refused(const std::function<void(QudaGaugeParam&)>& change, Words words) {
    QudaGaugeParam changed = gauge;
    change(changed);
    HostLinks unit(reference::Lattice{small});
    return refused_harmlessly([&] { loadGaugeQuda(unit.data(), &changed); }, words);
  }

  testing::AssertionResult solve_is_refused(const std::function<void(QudaInvertParam&)>& change, Words words) {
    QudaInvertParam changed = param;
    change(changed);
    Spinor b = ranks().local(source());
    Spinor x = b;
    testing::AssertionResult result = refused_harmlessly([&] { invertQuda(x.data(), b.data(), &changed); }, words);
    EXPECT_TRUE(same_bits(x.values, b.values)) << "the solution was written";
    return result;
  }

  const QudaGaugeParam new_gauge = newQudaGaugeParam();
  const QudaInvertParam new_invert = newQudaInvertParam();
};

TEST_F(Refusals, NameAnUnsetLinkParameter) {
#define UNSET(member)                                                                                                  \
  load_is_refused([&](auto& g) { g.member = new_gauge.member; }, {"loadGaugeQuda", #member, "not set"})
  EXPECT_TRUE(UNSET(X[2]));
  EXPECT_TRUE(UNSET(type));
  EXPECT_TRUE(UNSET(gauge_order));
  EXPECT_TRUE(UNSET(anisotropy));
  EXPECT_TRUE(UNSET(t_boundary));
  EXPECT_TRUE(UNSET(cpu_prec));
  EXPECT_TRUE(UNSET(cuda_prec));
  EXPECT_TRUE(UNSET(reconstruct));
#undef UNSET
}

TEST_F(Refusals, NameAnUnsetSolverParameter) {
#define UNSET(member)                                                                                                  \
  solve_is_refused([&](auto& p) { p.member = new_invert.member; }, {"invertQuda", #member, "not set"})
  EXPECT_TRUE(UNSET(dslash_type));
  EXPECT_TRUE(UNSET(kappa));
  EXPECT_TRUE(UNSET(matpc_type));
  EXPECT_TRUE(UNSET(dagger));
  EXPECT_TRUE(UNSET(mass_normalization));
  EXPECT_TRUE(UNSET(dirac_order));
  EXPECT_TRUE(UNSET(gamma_basis));
  EXPECT_TRUE(UNSET(cpu_prec));
  EXPECT_TRUE(UNSET(cuda_prec));
  EXPECT_TRUE(UNSET(inv_type));
  EXPECT_TRUE(UNSET(solution_type));
  EXPECT_TRUE(UNSET(solve_type));
  EXPECT_TRUE(UNSET(tol));
  EXPECT_TRUE(UNSET(maxiter));
#undef UNSET
}

TEST_F(Refusals, NameAnUnsupportedValueAndWhatWouldWork) {
  EXPECT_TRUE(load_is_refused([](auto& g) { g.gauge_order = QUDA_BQCD_GAUGE_ORDER; },
                              {"QUDA_BQCD_GAUGE_ORDER", "QUDA_QDP_GAUGE_ORDER"}));
  EXPECT_TRUE(load_is_refused([](auto& g) { g.reconstruct = QUDA_RECONSTRUCT_10; },
                              {"QUDA_RECONSTRUCT_10", "QUDA_RECONSTRUCT_12"}));
  EXPECT_TRUE(load_is_refused([](auto& g) { g.anisotropy = -2; }, {"anisotropy is -2", "positive"}));
  EXPECT_TRUE(load_is_refused([](auto& g) { g.i_mu = 0.5; }, {"i_mu is 0.5"}));
  EXPECT_TRUE(load_is_refused([](auto& g) { g.struct_size = 8; }, {"struct_size is 8"}));
  EXPECT_TRUE(solve_is_refused([](auto& p) { p.dslash_type = QUDA_COVDEV_DSLASH; },
                               {"QUDA_COVDEV_DSLASH", "QUDA_CLOVER_WILSON_DSLASH"}));
  EXPECT_TRUE(solve_is_refused([](auto& p) { p.inv_type = QUDA_GMRESDR_SH_INVERTER; },
                               {"QUDA_GMRESDR_SH_INVERTER", "QUDA_CG_INVERTER"}));
  EXPECT_TRUE(solve_is_refused([](auto& p) { p.inv_type = QUDA_CG_INVERTER; }, {"Hermitian", "QUDA_DIRECT_PC_SOLVE"}));
  EXPECT_TRUE(solve_is_refused([](auto& p) { p.dirac_order = QUDA_LEX_DIRAC_ORDER; },
                               {"QUDA_LEX_DIRAC_ORDER", "QUDA_DIRAC_ORDER"}));
  EXPECT_TRUE(solve_is_refused([](auto& p) { p.cpu_prec = QUDA_HALF_PRECISION; }, {"cpu_prec", "QUDA_HALF_PRECISION"}));
  EXPECT_TRUE(solve_is_refused([](auto& p) { p.kappa = NAN; }, {"kappa is nan"}));
  EXPECT_TRUE(solve_is_refused([](auto& p) { p.tol = -1; }, {"tol is -1"}));
}

TEST_F(Refusals, CoverNullPointersAndBatchSizes) {
  Spinor psi = ranks().local(source());
  std::array<void*, 2> vectors{psi.data(), nullptr};
  const auto hop_batch = [&](int count) {
    QudaInvertParam batch = param;
    batch.num_src = count;
    dslashMultiSrcQuda(vectors.data(), vectors.data(), &batch, QUDA_EVEN_PARITY);
  };
  EXPECT_TRUE(refused_harmlessly([&] { loadGaugeQuda(nullptr, &gauge); }, {"links", "null"}));
  EXPECT_TRUE(refused_harmlessly([&] { invertQuda(psi.data(), nullptr, &param); }, {"source", "null"}));
  EXPECT_TRUE(refused_harmlessly([&] { MatQuda(psi.data(), psi.data(), nullptr); }, {"parameter struct", "null"}));
  EXPECT_TRUE(refused_harmlessly([&] { dslashQuda(psi.data(), psi.data(), &param, QUDA_INVALID_PARITY); }, {"parity"}));
  EXPECT_TRUE(refused_harmlessly([&] { hop_batch(2); }, {"vector 1", "null"}));
  EXPECT_TRUE(refused_harmlessly([&] { hop_batch(0); }, {"num_src is 0", "128"}));
  EXPECT_TRUE(refused_harmlessly([&] { hop_batch(129); }, {"num_src is 129", "128"}));
}

TEST_F(Refusals, NameTheCallThatIsMissing) {
  const auto solve = [&] { invert(source()); };
  freeCloverQuda();
  EXPECT_TRUE(refused(solve, {"loadCloverQuda"}));
  freeGaugeQuda();
  EXPECT_TRUE(refused(solve, {"loadGaugeQuda", "QUDA_WILSON_LINKS"}));
  EXPECT_TRUE(refused([&] { createCloverQuda(&param); }, {"loadGaugeQuda"}));
  EXPECT_TRUE(refused([] { plaqQuda(std::array<double, 3>().data()); }, {"loadGaugeQuda"}));
  endQuda();
  EXPECT_TRUE(refused(solve, {"initQuda"}));
  initQuda(-1);
  reload();
}

TEST_F(Refusals, NameAnOddOrEmptyExtent) {
  EXPECT_TRUE(load_is_refused([](auto& g) { g.X[3] = 5; }, {"4x4x4x5", "t extent 5 is odd"}));
  EXPECT_TRUE(load_is_refused([](auto& g) { g.X[1] = 0; }, {"y extent 0"}));
  EXPECT_TRUE(load_is_refused([](auto& g) { g.X[0] = -4; }, {"x extent -4"}));
}

TEST_F(Refusals, OfALatticeTooLargeComeBeforeItsLinksAreRead) {
  EXPECT_TRUE(load_is_refused([](auto& g) { std::ranges::fill(g.X, 256); }, {"4294967296 sites", "more ranks"}));
  if (library_device().info().memory > 150e9) GTEST_SKIP() << "this device can hold the links of 128^4";
  EXPECT_TRUE(load_is_refused(
      [](auto& g) {
        std::ranges::copy(LocalExtents{128, 128, 128, 128}, g.X);
      },
      {"out of device memory", "GB"}));
}

// The bad number is on one rank, and all of them refuse.
TEST_F(Refusals, KeepTheResidentFieldsWhenNewOnesAreNotFinite) {
  HostLinks links = background->links;
  links.values.back()(1, 2) = NAN;
  EXPECT_TRUE(refused_harmlessly([&] { loadGaugeQuda(ranks().local(links).data(), &gauge); }, {"direction t", "NaN"}));
  Clover clover = *background->clover;
  std::fill_n(clover.values.begin(), 72, 0);
  EXPECT_TRUE(refused_harmlessly([&] { loadCloverQuda(ranks().local(clover).data(), nullptr, &param); },
                                 {"singular", "1 even"}));
}

TEST_F(Refusals, CoverASourceThatIsNotFinite) {
  Spinor b = ranks().local(source());
  Spinor x = b;
  if (ranks().rank() == 0) b.values.back() = NAN;
  EXPECT_TRUE(refused_harmlessly([&] { invertQuda(x.data(), b.data(), &param); }, {"source", "NaN"}));
}

TEST_F(Refusals, CoverCloverTermsThatCannotBeComputed) {
  EXPECT_TRUE(refused_harmlessly([&] { loadCloverQuda(nullptr, nullptr, &param); }, {"clover_coeff", "clover_csw"}));
}

TEST_F(Refusals, CoverFieldsOfAnotherLattice) {
  HostLinks other = ranks().local(random_links({4, 4, 4, 6}));
  EXPECT_TRUE(refused([&] { saveGaugeQuda(other.data(), &gauge); }, {"4x4x4x6", "4x4x4x4"}));
  loadGaugeQuda(other.data(), &gauge);
  Spinor psi(other.lattice);
  EXPECT_TRUE(refused([&] { MatQuda(psi.data(), psi.data(), &param); }, {"clover"}));
  load(QUDA_ASQTAD_DSLASH, small);
  gauge.type = QUDA_ASQTAD_FAT_LINKS;
  gauge.X[3] = 6;
  loadGaugeQuda(other.data(), &gauge);
  EXPECT_TRUE(refused([&] { MatQuda(psi.data(), psi.data(), &param); }, {"long links"}));
  load(QUDA_CLOVER_WILSON_DSLASH, small);
}

TEST_F(Refusals, OfAnUnknownReadPathListTheKnownOnes) {
  endQuda();
  {
    const Variable use("QUIVER_USE", "links=fast");
    EXPECT_TRUE(refused([] { initQuda(-1); }, {"'fast'", "direct, readonly, texture, stream"}));
  }
  initQuda(-1);
  reload();
}

TEST_F(Refusals, TellRanksWhatTheyDisagreeAbout) {
  if (on_one_rank()) GTEST_SKIP() << "needs several ranks";
  const bool differs = ranks().rank() == 1;
  EXPECT_TRUE(
      load_is_refused([&](auto& g) { g.X[3] = differs ? 2 : 4; }, {"disagree", "4x4x4x4", "rank 1", "4x4x4x2"}));
  EXPECT_TRUE(load_is_refused([&](auto& g) { g.reconstruct = differs ? QUDA_RECONSTRUCT_12 : g.reconstruct; },
                              {"disagree", "reconstruct=12"}));
  EXPECT_TRUE(
      solve_is_refused([&](auto& p) { p.kappa = differs ? 0.12 : 0.11; }, {"disagree", "kappa=0.11", "kappa=0.12"}));
  EXPECT_TRUE(solve_is_refused([&](auto& p) { p.tol = differs ? 1e-5 : p.tol; }, {"disagree", "tol=1e-05"}));
  EXPECT_TRUE(solve_is_refused([&](auto& p) { p.maxiter = differs ? 7 : p.maxiter; }, {"disagree", "maxiter=7"}));
  Spinor psi = ranks().local(source());
  EXPECT_TRUE(refused([&] { dslashQuda(psi.data(), psi.data(), &param, differs ? QUDA_ODD_PARITY : QUDA_EVEN_PARITY); },
                      {"disagree", "QUDA_ODD_PARITY"}));
}

} // namespace
} // namespace quiver::test
