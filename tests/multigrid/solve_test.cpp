// Solves through the C API. A smoother alone would also save iterations, so these tests count its steps too.
#include "multigrid/fixture.hpp"
#include "multigrid/search.hpp"

namespace quiver::test {
namespace {

constexpr int smoothing_steps = 4;

class MultigridSolves : public WithMultigrid {
protected:
  MultigridSolves() {
    set_shape({{twos, 8}});
    settings.nu_post[0] = smoothing_steps;
  }

  // An iteration applies the operator in each smoothing step, for a residual, and in GCR.
  void expect_fewer_steps_than(int plain) {
    EXPECT_LT(iterations() * (smoothing_steps + 2), plain);
    EXPECT_EQ(warnings(), 0) << output();
  }
};

TEST_F(MultigridSolves, WilsonAndCloverInBothPrecisions) {
  for (const QudaDslashType quarks : {QUDA_WILSON_DSLASH, QUDA_CLOVER_WILSON_DSLASH}) {
    load_light(quarks);
    const int plain = plain_iterations();
    for (const QudaPrecision precision : {QUDA_HALF_PRECISION, QUDA_SINGLE_PRECISION, QUDA_DOUBLE_PRECISION}) {
      param.cuda_prec_precondition = precision;
      set_up();
      EXPECT_EQ(multigrid().settings().format, precision == QUDA_HALF_PRECISION ? Format::i16 : Format::f32);
      expect_fewer_steps_than(plain);
    }
  }
}

// The clover term is far from 1, so the cycle must scale the two parities of a full solve alike.
TEST_F(MultigridSolves, AllFormsOfTheEquation) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  for (double& entry : background->clover->values) entry *= 3;
  background->set_clover(*background->clover);
  param.kappa *= 3;
  reload();
  set_shape({{twos, 12}}); // with fewer, the count depends on where GCR restarts
  const int plain = plain_iterations();
  set_up();
  const int usual = iterations();
  EXPECT_LT(usual * (smoothing_steps + 2), plain);
  for (const QudaDagType dagger : daggers) {
    param.dagger = dagger;
    for (const QudaSolutionType solution : {QUDA_MATPC_SOLUTION, QUDA_MAT_SOLUTION})
      for (const QudaMatPCType form : even_odd_forms) {
        SCOPED_TRACE(testing::Message() << "dagger " << dagger << ", solution " << solution << ", form " << form);
        param.solve_type = QUDA_DIRECT_PC_SOLVE, param.solution_type = solution, param.matpc_type = form;
        EXPECT_LE(iterations(), usual + 2);
      }
    param.solve_type = QUDA_DIRECT_SOLVE;
    EXPECT_LE(iterations(), usual + 2);
  }
}

TEST_F(MultigridSolves, EveryKindOfCycle) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  const int plain = plain_iterations();
  set_shape({{twos, 8}, {{1, 1, 2, 2}, 8}});
  for (const QudaMultigridCycleType cycle : {QUDA_MG_CYCLE_VCYCLE, QUDA_MG_CYCLE_RECURSIVE})
    for (const QudaInverterType smoother : {QUDA_MR_INVERTER, QUDA_CA_GCR_INVERTER})
      for (const int before : {0, smoothing_steps / 2}) {
        SCOPED_TRACE(testing::Message() << "cycle " << cycle << ", smoother " << smoother << ", nu_pre " << before);
        for (int l = 0; l < 2; l++) {
          settings.cycle_type[l] = cycle, settings.smoother[l] = smoother, settings.omega[l] = 0.85;
          settings.nu_pre[l] = before, settings.nu_post[l] = smoothing_steps - before;
        }
        set_up();
        expect_fewer_steps_than(plain);
      }
}

TEST_F(MultigridSolves, SmoothingOnlyBeforeTheCorrection) {
  load_light(QUDA_WILSON_DSLASH);
  settings.nu_pre[0] = smoothing_steps, settings.nu_post[0] = 0;
  set_up();
  expect_fewer_steps_than(plain_iterations());
}

TEST_F(MultigridSolves, BatchesWithAZeroSource) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  set_shape({{twos, 8}, {{1, 1, 2, 2}, 8}});
  set_up();
  const int alone = iterations();
  for (const int count : {3, 26}) {
    std::vector<Spinor> b, local, x;
    std::vector<void*> sources, solutions;
    for (int k = 0; k < count; k++) {
      b.push_back((k == 1 ? 0 : std::pow(1e3, k % 5 - 2)) * source(Sites::all, k));
      local.push_back(ranks().local(b[k]));
      x.push_back(NAN * local[k]);
    }
    for (int k = 0; k < count; k++) sources.push_back(local[k].data()), solutions.push_back(x[k].data());
    param.num_src = count;
    invertMultiSrcQuda(solutions.data(), sources.data(), &param);
    EXPECT_LE(param.iter, alone + 2);
    for (int k = 0; k < count; k++)
      if (k == 1)
        EXPECT_EQ(norm2(x[k]), 0);
      else
        EXPECT_TRUE(solved(ranks().gather(x[k]), b[k], k)) << k;
  }
}

TEST_F(MultigridSolves, AGoodGuessSavesIterations) {
  load_light(QUDA_WILSON_DSLASH);
  set_up();
  const Spinor b = source();
  Spinor x = ranks().local(invert(b));
  const int from_zero = param.iter;
  param.use_init_guess = QUDA_USE_INIT_GUESS_YES;
  param.tol /= 100;
  invertQuda(x.data(), ranks().local(b).data(), &param);
  EXPECT_TRUE(solved(ranks().gather(x), b));
  EXPECT_LE(param.iter, from_zero / 2);
}

TEST_F(MultigridSolves, AnisotropicCompressedLinks) {
  gauge.anisotropy = 2.38;
  gauge.t_boundary = QUDA_ANTI_PERIODIC_T;
  settings.run_verify = QUDA_BOOLEAN_TRUE;
  load_light(QUDA_WILSON_DSLASH);
  param.kappa *= 4 / (1 + 3 / gauge.anisotropy);
  set_up();
  const int uncompressed = iterations();
  for (const QudaReconstructType numbers : {QUDA_RECONSTRUCT_12, QUDA_RECONSTRUCT_8})
    for (const bool everywhere : {true, false}) {
      set_compression(everywhere ? numbers : QUDA_RECONSTRUCT_NO);
      gauge.reconstruct_precondition = numbers;
      reload();
      set_up();
      EXPECT_NEAR(iterations(), uncompressed, 1);
    }
  EXPECT_EQ(warnings(), 0) << output();
}

// A reliable update brings back rounding errors along the directions that GCR has already used.
TEST_F(MultigridSolves, GcrInSinglePrecisionKeepsThePaceOfDouble) {
  load_light(QUDA_WILSON_DSLASH);
  set_up();
  param.gcrNkrylov = 32, param.tol = 1e-12;
  const int mixed = iterations();
  param.cuda_prec_sloppy = QUDA_DOUBLE_PRECISION;
  EXPECT_LE(mixed, iterations() + 1);
}

TEST_F(MultigridSolves, OnUnitLinks) {
  load_light(QUDA_WILSON_DSLASH);
  load_links(HostLinks(background->links.lattice));
  param.kappa = 0.1245;
  set_shape({{twos, 16}, {twos, 16}});
  settings.run_verify = QUDA_BOOLEAN_TRUE;
  set_up();
  EXPECT_LE(iterations(), 20);
}

TEST_F(MultigridSolves, ExtremeBlocks) {
  for (const auto& [extent, block] : {std::pair{6, 2}, {4, 4}, {4, 1}}) {
    SCOPED_TRACE(testing::Message() << "blocks of " << block << " in " << extent);
    load_light(QUDA_WILSON_DSLASH, {extent, extent, extent, extent});
    set_shape({{{block, block, block, block}, block == 1 ? 6 : 8}});
    set_up();
    expect_fewer_steps_than(plain_iterations());
  }
}

TEST_F(MultigridSolves, WithNothingSet) {
  load_light(QUDA_CLOVER_WILSON_DSLASH, {4, 4, 4, 8});
  settings = newQudaMultigridParam();
  settings.invert_param = &fine;
  param.verbosity = QUDA_SUMMARIZE;
  set_up();
  EXPECT_NE(output().find(to_text(multigrid().settings())), std::string::npos) << output();
  EXPECT_GT(fine.secs, 0);
  EXPECT_GT(fine.gflops, 0);
  EXPECT_LT(3 * iterations(), plain_iterations());
}

TEST_F(MultigridSolves, TuningChangesNoBit) {
  std::vector<Spinor> solutions;
  set_shape({{twos, 4}, {{1, 1, 2, 2}, 4}});
  for (const char* tuning : {"0", "1"}) {
    const Variable variable("QUDA_ENABLE_TUNING", tuning);
    restart();
    param.preconditioner = nullptr;
    load_light(QUDA_CLOVER_WILSON_DSLASH);
    set_up();
    solutions.push_back(invert(source()));
  }
  EXPECT_TRUE(same_bits(solutions[0].values, solutions[1].values));
}

TEST_F(MultigridSolves, TheSearchChangesOnlyWhatIsAutomatic) {
  load_light(QUDA_WILSON_DSLASH);
  set_up();
  const mg::Settings before = multigrid().settings();
  mg::Settings asked = before;
  search_cycle(multigrid().hierarchy(), action(), asked, HUGE_VAL);
  EXPECT_EQ(multigrid().settings(), before);

  asked.stages[0].post_steps = asked.stages[0].tolerance = mg::automatic;
  search_cycle(multigrid().hierarchy(), action(), asked, 0);
  EXPECT_EQ(multigrid().settings(), before);

  search_cycle(multigrid().hierarchy(), action(), asked, HUGE_VAL);
  mg::Settings after = multigrid().settings();
  EXPECT_EQ(completed(after, action().lattice()), after);
  EXPECT_LT(3 * iterations(), plain_iterations());
  after.stages[0].post_steps = before.stages[0].post_steps;
  after.stages[0].tolerance = before.stages[0].tolerance;
  EXPECT_EQ(after, before);
}

} // namespace
} // namespace quiver::test
