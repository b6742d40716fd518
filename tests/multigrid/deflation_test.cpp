// Deflation of the coarsest level.
#include "fields/field_transfer.hpp"
#include "interface/param_unset.hpp"
#include "multigrid/fixture.hpp"
#include "multigrid/hierarchy.hpp"
#include "runtime/context.hpp"

namespace quiver::test {
namespace {

class CoarseDeflation : public WithMultigrid {
protected:
  CoarseDeflation() {
    set_shape({{twos, 8}});
    settings.nu_post[0] = 4;
    settings.coarse_solver_maxiter[1] = 400;
    settings.coarse_solver_tol[1] = 0.05;
  }

  void deflate(int count) {
    eig_.n_conv = count;
    settings.eig_param[settings.n_level - 1] = &eig_;
    settings.use_eig_solver[settings.n_level - 1] = QUDA_BOOLEAN_TRUE;
  }

  // Solves, and gives the iterations of the coarsest level. That solver stops only at a restart, so restarts are
  // frequent.
  double coarsest_iterations() {
    mg::Settings cycle = multigrid().settings();
    cycle.stages.back().basis = 4;
    multigrid().hierarchy().set_cycle(action(), cycle);
    EXPECT_TRUE(solves());
    return static_cast<double>(multigrid().coarse_iterations().back());
  }

private:
  QudaEigParam eig_ = newQudaEigParam();
};

TEST_F(CoarseDeflation, TheAdjointHopsAreExact) {
  for (const LocalExtents& local : {LocalExtents{8, 4, 4, 4}, LocalExtents{6, 2, 4, 6}}) {
    load_light(QUDA_CLOVER_WILSON_DSLASH, local);
    set_shape({{twos, 5}});
    set_up();
    const mg::CoarseLevel& level = multigrid().hierarchy().stages().front().below.with_twist(0);
    mg::CoarseLevel adjoint(level.grid());
    adjoint.compute_adjoint_hops(level);
    Field noise = level.grid().new_half(2);
    fill_with_noise(noise, library_context().comm.rank());
    Field images = noise.like();
    Field adjoint_images = noise.like();
    level.step(images, noise, Parity::even);
    adjoint.step(adjoint_images, noise, Parity::even);
    const std::complex<double> product = blas::dot(noise[0], images[1])[0];
    EXPECT_LE(std::abs(product - blas::dot(adjoint_images[0], noise[1])[0]), 1e-4 * std::abs(product));
  }
}

TEST_F(CoarseDeflation, LowersTheIterationsOfTheCoarsestLevel) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  set_up();
  const double plain = coarsest_iterations();
  const int cycles = param.iter;
  deflate(16);
  set_up();
  EXPECT_EQ(multigrid().settings().deflation, 16);
  for (const QudaDagType dagger : daggers) {
    param.dagger = dagger;
    EXPECT_LT(coarsest_iterations(), 0.7 * plain);
    EXPECT_LE(param.iter, cycles + 1);
  }
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(CoarseDeflation, WithThreeLevelsOf32Vectors) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  set_shape({{twos, 32}, {{1, 1, 2, 2}, 32}});
  settings.coarse_solver_maxiter[1] = unset, settings.coarse_solver_tol[1] = unset;
  deflate(16);
  set_up();
  EXPECT_LT(iterations() * (4 + 2), plain_iterations());
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(CoarseDeflation, StaysRightAcrossUpdates) {
  load_light(QUDA_CLOVER_WILSON_DSLASH);
  set_up();
  const double plain = coarsest_iterations();
  deflate(16);
  set_up();
  for (int kind = 0; kind < 4; kind++) {
    settings.thin_update_only = kind == 0 ? QUDA_BOOLEAN_TRUE : QUDA_BOOLEAN_FALSE;
    settings.preserve_deflation = kind % 2 == 1 ? QUDA_BOOLEAN_TRUE : QUDA_BOOLEAN_FALSE;
    settings.setup_maxiter_refresh[0] = kind == 3 ? 10 : 0;
    load_links(moved_links(kind, 0.01));
    update();
    EXPECT_LT(coarsest_iterations(), 0.7 * plain) << "update " << kind;
  }
}

TEST_F(CoarseDeflation, ServesBothSignsOfATwist) {
  param.twist_flavor = QUDA_TWIST_SINGLET, param.mu = 0.01;
  load_light(QUDA_TWISTED_CLOVER_DSLASH);
  set_up();
  const double plain = coarsest_iterations();
  deflate(16);
  set_up();
  for (const double mu : {0.01, -0.01, 0.02}) {
    param.mu = mu;
    EXPECT_LT(coarsest_iterations(), 0.7 * plain) << mu;
  }
}

TEST_F(CoarseDeflation, OnTheDegenerateSpectrumOfUnitLinks) {
  load_light(QUDA_WILSON_DSLASH);
  param.kappa = 0.1249;
  load_links(reference::random_links(background->links.lattice, 1, 0));
  deflate(16);
  set_up();
  EXPECT_TRUE(solves());
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(CoarseDeflation, IsAutomaticOnASmallLevelOfALargeLattice) {
  const auto modes = [](const Extents& extents, const mg::Settings& asked) {
    return completed(asked, Lattice(library_context(), extents)).deflation;
  };
  EXPECT_GT(modes({16, 16, 16, 16}, {}), 0);
  EXPECT_EQ(modes({16, 16, 16, 16}, {.deflation = 0}), 0);
  EXPECT_EQ(modes({16, 16, 16, 16}, {.levels = 2, .stages = {{.block = {2, 2, 2, 4}, .vectors = 8}}}), 0);
  EXPECT_EQ(modes({8, 8, 8, 8}, {}), 0);
}

TEST_F(CoarseDeflation, RefusesBadCounts) {
  load_light(QUDA_WILSON_DSLASH);
  deflate(100000);
  EXPECT_TRUE(refused([&] { set_up(); }, {"level 1", "100000 vectors", "dimension"}));
  deflate(0);
  EXPECT_TRUE(refused([&] { set_up(); }, {"eig_param[1]", "n_conv 0"}));
  settings.eig_param[1] = nullptr;
  EXPECT_TRUE(refused([&] { set_up(); }, {"eig_param[1]", "null"}));
}

} // namespace
} // namespace quiver::test
