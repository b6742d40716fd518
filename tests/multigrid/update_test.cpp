// Hierarchies while the fields under them change, and Chroma's ways of calling.
#include "multigrid/fixture.hpp"

namespace quiver::test {
namespace {

class MultigridUpdates : public WithMultigrid {
protected:
  MultigridUpdates() {
    set_shape({{twos, 8}, {{1, 1, 2, 2}, 8}});
    settings.nu_post[0] = 4;
  }

  static void free_fields() {
    freeGaugeQuda();
    freeCloverQuda();
  }

  // Neighbouring links turn together, so the spectrum stays as it is while the low modes move.
  void rotate_links(int seed, double step) {
    const HostLinks near_one = reference::random_links(background->links.lattice, seed, step);
    const reference::Rotation g(near_one.values.begin(), near_one.values.begin() + near_one.lattice.volume());
    load_links(rotate(g, background->links));
  }
};

TEST_F(MultigridUpdates, AHierarchyOutlivesItsFields) {
  load_light(QUDA_CLOVER_WILSON_DSLASH, {8, 8, 8, 8});
  settings.run_verify = QUDA_BOOLEAN_TRUE;
  set_up();
  const int first = iterations();
  for (const int refresh : {0, 50}) {
    free_fields();
    load_links(moved_links(refresh, 0.02));
    settings.setup_maxiter_refresh[0] = refresh;
    update();
    EXPECT_LE(iterations(), first + 2);
    EXPECT_EQ(multigrid().refreshes(), refresh > 0 ? 1 : 0);
  }
  free_fields();
  destroyMultigridQuda(param.preconditioner);
}

TEST_F(MultigridUpdates, AHandleOutlivesTheLibrary) {
  load_light(QUDA_WILSON_DSLASH);
  set_up();
  endQuda();
  destroyMultigridQuda(param.preconditioner);
  initQuda(-1);
  reload();
  EXPECT_TRUE(refused([&] { invert(source()); }, {"preconditioner", "newMultigridQuda"}));
}

TEST_F(MultigridUpdates, AThinUpdateKeepsTheCoarseLevels) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  set_up();
  const int first = iterations();
  const double set_up_work = fine.gflops;
  load_links(moved_links(1, 0.01));
  param.kappa -= 1e-4;
  settings.thin_update_only = QUDA_BOOLEAN_TRUE;
  update();
  EXPECT_LT(fine.gflops, 0.01 * set_up_work);
  EXPECT_LE(iterations(), first + 3);
}

TEST_F(MultigridUpdates, TwentySmallSteps) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  set_up();
  const int first = iterations();
  std::size_t memory = 0;
  for (int step = 1; step <= 20; step++) {
    SCOPED_TRACE(step);
    load_links(moved_links(step, 0.01));
    rotate_links(step, 0.02);
    settings.setup_maxiter_refresh[0] = step % 4 == 0 ? 20 : 0;
    update();
    EXPECT_LE(iterations(), first + first / 2);
    // Coarse solvers keep their work vectors, and the first refresh shows them the largest batch.
    if (step <= 4) memory = library_device().memory_use().live;
    EXPECT_LE(library_device().memory_use().live, memory);
  }
}

TEST_F(MultigridUpdates, StaleVectorsAreRefreshedUnasked) {
  load_light(QUDA_WILSON_DSLASH);
  set_up();
  const int fresh = iterations();
  update();
  for (int solve = 0; solve < 3; solve++) EXPECT_EQ(iterations(), fresh);
  EXPECT_EQ(multigrid().refreshes(), 0);

  rotate_links(1, 0.4);
  update();
  const int stale = iterations();
  ASSERT_GT(stale, 2 * fresh);
  EXPECT_EQ(multigrid().refreshes(), 0);
  for (int solve = 0; solve < 40 && multigrid().refreshes() == 0; solve++) iterations();
  EXPECT_EQ(multigrid().refreshes(), 1);
  EXPECT_LE(iterations(), fresh + 2);
}

TEST_F(MultigridUpdates, AHierarchyForOtherLinksStillGivesTheAnswer) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  set_up();
  const int fresh = iterations();
  load_links(smooth_links(2));
  settings.thin_update_only = QUDA_BOOLEAN_TRUE;
  update();
  EXPECT_GT(iterations(), 2 * fresh);

  param.maxiter = 5;
  invert(source());
  EXPECT_LE(param.iter, 5);
}

TEST_F(MultigridUpdates, AUselessHierarchyHandsOverToBiCGStab) {
  load_light(QUDA_WILSON_DSLASH);
  set_shape({{small, 1}});
  settings.nu_post[0] = 1;
  param.gcrNkrylov = 1;
  set_up();
  EXPECT_GT(iterations(), 300);
  EXPECT_NE(output().find("going on with BiCGstab"), std::string::npos) << output();
}

TEST_F(MultigridUpdates, SeveralHierarchiesAtOnce) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  std::vector<std::pair<QudaInvertParam, Spinor>> made;
  for (const int vectors : {9, 5, 8}) {
    set_shape({{twos, vectors}});
    set_up();
    made.emplace_back(param, invert(source()));
    param.preconditioner = nullptr;
    param.kappa -= 0.002;
  }
  for (const auto& [its_param, solution] : made) {
    param = its_param;
    EXPECT_TRUE(same_bits(invert(source()).values, solution.values));
    const std::size_t before = library_device().memory_use().live;
    destroyMultigridQuda(param.preconditioner);
    EXPECT_LT(library_device().memory_use().live, before);
  }
}

TEST_F(MultigridUpdates, SettingUpAgainLeaksNothing) {
  load_light(QUDA_WILSON_DSLASH);
  set_up();
  const std::size_t memory = library_device().memory_use().live;
  set_up();
  EXPECT_EQ(library_device().memory_use().live, memory);
}

class AsChroma : public MultigridUpdates {
protected:
  AsChroma() {
    param.solution_type = QUDA_MATPC_SOLUTION;
    param.matpc_type = QUDA_MATPC_ODD_ODD;
    param.inv_type_precondition = QUDA_MG_INVERTER;
    param.schwarz_type = QUDA_ADDITIVE_SCHWARZ;
    param.precondition_cycle = 1;
    param.omega = 1;
    param.gamma_basis = QUDA_UKQCD_GAMMA_BASIS;
    std::ranges::copy(small, settings.geo_block_size[2]);
    settings.compute_null_vector = QUDA_COMPUTE_NULL_VECTOR_YES;
    settings.generate_all_levels = settings.run_verify = QUDA_BOOLEAN_TRUE;
    for (int l = 0; l < settings.n_level; l++) {
      settings.spin_block_size[l] = l == 0 ? 2 : 1;
      settings.nu_pre[l] = settings.nu_post[l] = 2;
      settings.smoother[l] = l + 1 < settings.n_level ? QUDA_MR_INVERTER : QUDA_GCR_INVERTER;
      settings.smoother_tol[l] = 0.25;
      settings.smoother_solve_type[l] = QUDA_DIRECT_PC_SOLVE;
      settings.omega[l] = 1;
      settings.coarse_grid_solution_type[l] = QUDA_MATPC_SOLUTION;
      settings.location[l] = QUDA_CUDA_FIELD_LOCATION;
      settings.precision_null[l] = QUDA_HALF_PRECISION;
    }
  }

  // The hierarchy has an invert struct of its own.
  void create() {
    fine = param;
    fine.solution_type = QUDA_MAT_SOLUTION;
    fine.solve_type = QUDA_DIRECT_SOLVE;
    fine.inv_type_precondition = QUDA_INVALID_INVERTER;
    fine.schwarz_type = QUDA_INVALID_SCHWARZ;
    fine.tol = fine.reliable_delta = 1e-10;
    param.preconditioner = newMultigridQuda(&settings);
    printQudaMultigridParam(&settings);
  }

  // M = (4 + m + the clover term) - D / 2
  void load_with_mass_in_the_clover_term(HostLinks links, double kappa) {
    background.emplace(std::move(links));
    Clover term = compute_clover(background->links, 0.1);
    for (double& entry : term.values) entry /= 2 * kappa;
    background->set_clover(term);
    param.kappa = 0.5;
    reload();
  }
};

TEST_F(AsChroma, Clover) {
  for (int l = 0; l < settings.n_level; l++) {
    settings.n_vec_batch[l] = 1;
    settings.setup_inv_type[l] = QUDA_CG_INVERTER;
    settings.setup_maxiter_refresh[l] = 500;
    settings.coarse_solver[l] = l + 1 < settings.n_level ? QUDA_GCR_INVERTER : QUDA_CA_GCR_INVERTER;
    settings.coarse_solver_tol[l] = 1e-4;
    settings.coarse_solver_maxiter[l] = 12;
    settings.cycle_type[l] = QUDA_MG_CYCLE_RECURSIVE;
  }
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  const double light_kappa = param.kappa;
  load_with_mass_in_the_clover_term(background->links, light_kappa);
  create();
  const int first = iterations();
  EXPECT_LT(6 * first, plain_iterations());

  free_fields();
  load_with_mass_in_the_clover_term(moved_links(1, 0.02), light_kappa - 0.001);
  for (const int refresh : {0, 500}) {
    std::ranges::fill(settings.setup_maxiter_refresh, refresh);
    updateMultigridQuda(param.preconditioner, &settings);
    EXPECT_LE(iterations(), first + 2);
  }
  destroyMultigridQuda(param.preconditioner);
  create();
  EXPECT_LE(iterations(), first + 2);
  free_fields();
  destroyMultigridQuda(param.preconditioner);
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(AsChroma, WilsonWithUnsetCoarseSolvers) {
  param.mass_normalization = QUDA_ASYMMETRIC_MASS_NORMALIZATION;
  load_light(QUDA_WILSON_DSLASH);
  create();
  EXPECT_LT(6 * iterations(), plain_iterations());
  freeGaugeQuda();
  destroyMultigridQuda(param.preconditioner);
}

} // namespace
} // namespace quiver::test
