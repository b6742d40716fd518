// The calls of Chroma's Moebius solver, QUDA_NEF_INVERTER. Solutions are judged as Chroma judges them, by the Schur
// complement of the textbook operator (b D_W + 1) + (c D_W - 1) H on the odd sites.
#include "api/fixture.hpp"

namespace quiver::test {
namespace {

class ChromaNef : public Api {
protected:
  static constexpr double over_mass = 1.4, quark_mass = 0.2, b5 = 1.5, c5 = 0.5;
  static constexpr int n5 = 6;

  // The solver's constructor, which leaves kappa unset.
  ChromaNef() {
    gauge.gauge_order = QUDA_QDP_GAUGE_ORDER;
    set_compression(QUDA_RECONSTRUCT_12);
    param = newQudaInvertParam();
    param.dslash_type = QUDA_MOBIUS_DWF_DSLASH;
    param.inv_type = QUDA_CG_INVERTER;
    param.mass = quark_mass;
    param.m5 = -over_mass;
    param.Ls = n5;
    for (int s = 0; s < n5; s++) set_mobius_slice(param, s, b5, c5);
    param.tol = 1e-10;
    param.maxiter = 2000;
    param.reliable_delta = param.tol_precondition = 0.1;
    param.solution_type = QUDA_MATPC_SOLUTION;
    param.matpc_type = QUDA_MATPC_ODD_ODD_ASYMMETRIC;
    param.dagger = QUDA_DAG_NO;
    param.mass_normalization = QUDA_KAPPA_NORMALIZATION;
    param.cpu_prec = param.cuda_prec = QUDA_DOUBLE_PRECISION;
    gauge.cuda_prec_sloppy = param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
    param.preserve_source = QUDA_PRESERVE_SOURCE_NO;
    param.gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
    param.dirac_order = QUDA_DIRAC_ORDER;
    param.inv_type_precondition = QUDA_INVALID_INVERTER;
    param.maxiter_precondition = 1000;
    param.gcrNkrylov = 1;
    param.verbosity = QUDA_SILENT;
    background.emplace(random_links({4, 2, 2, 4}));
    loadGaugeQuda(reference::QdpLinks(ranks().local(background->links)).data(), &gauge);
  }
  ~ChromaNef() override { freeGaugeQuda(); }

  static reference::Fifth constant(double u, double v) {
    return {quark_mass, std::vector<reference::Complex>(n5, u), std::vector<reference::Complex>(n5, v)};
  }

  [[nodiscard]] Spinor m(const Spinor& x) const {
    const reference::Fifth diagonal = constant(b5 * (4 - over_mass) + 1, c5 * (4 - over_mass) - 1);
    const auto off = [&](const Spinor& v) {
      return -0.5 * wilson_hop(background->links, fifth_term(constant(b5, c5), v));
    };
    return fifth_term(diagonal, x) - off(fifth_inverse(diagonal, off(x)));
  }
};

TEST_F(ChromaNef, SolvesWithAndWithoutDoCgnr) {
  const Spinor b = source(Sites::odd);
  for (const QudaSolveType type : {QUDA_NORMERR_PC_SOLVE, QUDA_NORMOP_PC_SOLVE}) {
    param.solve_type = type;
    const Spinor x = 1 / (b5 * (4 - over_mass) + 1) * invert(b);
    EXPECT_TRUE(close(m(x), b, 10 * param.tol)) << "solve_type " << type;
    EXPECT_GT(param.gflops, 0);
  }
}

} // namespace
} // namespace quiver::test
