// The calls of tmLQCD's inversions and of a molecular-dynamics step, with the parameters that it sets. The forces
// themselves are in force_test.cpp.
#include "solvers/fixture.hpp"

namespace quiver::test::tmlqcd_tests {
namespace {

class Tmlqcd : public Solvers {
protected:
  Tmlqcd() {
    gauge.gauge_order = QUDA_QDP_GAUGE_ORDER;
    gauge.t_boundary = QUDA_PERIODIC_T; // its boundary is a phase on every link
    gauge.cuda_prec_sloppy = param.cuda_prec_sloppy = param.cuda_prec_precondition = QUDA_SINGLE_PRECISION;
    param.kappa = 0.13;
    param.mu = -0.02;
    param.clover_coeff = 1.7 * param.kappa;
    param.compute_clover = param.compute_clover_inverse = 1;
    param.clover_location = QUDA_CUDA_FIELD_LOCATION;
    param.dslash_type = QUDA_TWISTED_CLOVER_DSLASH;
    param.twist_flavor = QUDA_TWIST_SINGLET;
    param.Ls = 1;
    param.gcrNkrylov = 10;
    param.tol_hq = 0.1;
    // These stay set under solvers that have no use for them.
    use_inner_solver(QUDA_CG_INVERTER, QUDA_ADDITIVE_SCHWARZ);
    param.precondition_cycle = 1;
    param.omega = 1;
  }

  // Each time that its links have changed.
  void load_links(std::uint64_t seed) {
    HostLinks links = reference::random_links(random_links({4, 4, 4, 4}).lattice, seed, 0.3);
    const reference::Complex phase = std::polar(1.0, M_PI / (4 * rank_grid()[3]));
    for (std::size_t n = 3; n < links.values.size(); n += 4) links.values[n] = phase * links.values[n];
    background.emplace(links);
    background->set_clover(compute_clover(links, param.clover_coeff));
    freeGaugeQuda();
    loadGaugeQuda(reference::QdpLinks(ranks().local(links)).data(), &gauge);
    freeCloverQuda();
    loadCloverQuda(nullptr, nullptr, &param);
  }

  void on_the_odd_sites(QudaSolutionType solution) {
    param.gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
    param.matpc_type = QUDA_MATPC_ODD_ODD_ASYMMETRIC;
    param.solution_type = solution;
  }
};

TEST_F(Tmlqcd, InvertsEachFlavourByCgAndByOneHierarchy) {
  param.gamma_basis = QUDA_CHIRAL_GAMMA_BASIS;
  param.matpc_type = QUDA_MATPC_EVEN_EVEN;
  param.solution_type = QUDA_MAT_SOLUTION;
  load_links(1);
  use_cg();
  EXPECT_TRUE(solves());

  QudaInvertParam fine = param;
  fine.solve_type = QUDA_DIRECT_SOLVE;
  QudaMultigridParam mg = newQudaMultigridParam();
  mg.invert_param = &fine;
  mg.n_level = 2;
  mg.n_vec[0] = 8;
  mg.mu_factor[1] = 2;
  std::fill_n(mg.geo_block_size[0], 4, 2);
  param.preconditioner = newMultigridQuda(&mg);
  param.inv_type = QUDA_GCR_INVERTER;
  param.inv_type_precondition = QUDA_MG_INVERTER;
  param.solve_type = QUDA_DIRECT_PC_SOLVE;
  for (const int step : {0, 1, 2}) {
    if (step == 2) load_links(2);
    fine.mu = param.mu = -param.mu;
    mg.thin_update_only = step < 2 ? QUDA_BOOLEAN_TRUE : QUDA_BOOLEAN_FALSE;
    updateMultigridQuda(param.preconditioner, &mg);
    EXPECT_TRUE(solves()) << step;
  }
  destroyMultigridQuda(param.preconditioner);
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(Tmlqcd, SolvesForEachMonomialAsTheLinksMove) {
  on_the_odd_sites(QUDA_MATPCDAG_MATPC_SOLUTION);
  param.residual_type = QUDA_L2_ABSOLUTE_RESIDUAL;
  param.tol = 1e-9;
  use_cg();
  for (const int step : {1, 2}) {
    param.twist_flavor = QUDA_TWIST_SINGLET;
    param.Ls = 1;
    load_links(step);
    for (const double rho : {0.0, -0.3}) {
      param.tm_rho = rho;
      const Spinor b = source();
      EXPECT_LT(std::sqrt(norm2(host().mat_dag_mat(invert(b)) - b)), 1.01 * param.tol) << rho;
    }

    param.tm_rho = 0;
    param.twist_flavor = QUDA_TWIST_NONDEG_DOUBLET;
    param.Ls = 2;
    param.epsilon = 0.01;
    set_shifts({0.001, 0.1, 2});
    const Spinor b = source();
    for (int k = 0; const Spinor& x : invert_shifted(b))
      EXPECT_LT(std::sqrt(norm2(host().mat_dag_mat(x) + param.offset[k++] * x - b)), 1.01 * param.tol);
  }
}

} // namespace
} // namespace quiver::test::tmlqcd_tests
