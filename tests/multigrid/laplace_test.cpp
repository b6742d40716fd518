// Multigrid on the gauge Laplacian, whose vectors have no spin and whose coarse levels have one chirality.
#include "fields/field_transfer.hpp"
#include "multigrid/fixture.hpp"
#include "multigrid/verify.hpp"
#include "support/ranks.hpp"

namespace quiver::test {
namespace {

class LaplaceMultigrid : public WithMultigrid {
protected:
  static constexpr int steps = 4;

  // The lattice is the same on any rank grid, and so is the critical kappa.
  void load_laplacian(LocalExtents extents, double kappa) {
    for (int mu = 0; mu < 4; mu++) gauge.X[mu] = extents[mu] / rank_grid()[mu];
    param.dslash_type = QUDA_LAPLACE_DSLASH;
    param.kappa = kappa;
    load_links(smooth_links(1));
    laplace_ = quarks();
  }

  [[nodiscard]] const Coarsenable& laplace() const { return *as_coarsenable(laplace_.value().dirac()); }

  static mg::Settings shaped(const std::vector<StageShape>& stages, Format format = Format::i16) {
    mg::Settings asked{.levels = static_cast<int>(stages.size()) + 1, .format = format};
    for (const StageShape& stage : stages)
      asked.stages.push_back({.block = stage.block, .vectors = stage.vectors, .post_steps = steps});
    return asked;
  }

  // Solves with the hierarchy, or else by a plain method; checks the answer on the host, and gives the iterations.
  int iterations_with(mg::Multigrid* hierarchy, Method method = Method::gcr, const Problem& problem = {EvenOdd{}}) {
    const Spinor b = source(Sites::all);
    Spinor x = ranks().local(b);
    Field on_device(laplace_->lattice(), laplace().dirac().shape(2), Format::f64, 1);
    Field solution = on_device.like();
    upload(on_device, 0, x.data(), {});
    const SolverSettings how{
        .method = method, .stop = {.relative = 1e-9}, .sloppy = Format::f32, .reliable_delta = 1e-5, .krylov_size = 12};
    const SolveReport report = hierarchy != nullptr ? hierarchy->solve(laplace(), solution, on_device, problem, how)
                                                    : solve_dirac(laplace().dirac(), solution, on_device, problem, how);
    download(x.data(), solution, 0, {});
    EXPECT_TRUE(report.converged());
    EXPECT_LE(host().residuals(ranks().gather(std::move(x)), b).full, 2e-9);
    return report.iterations();
  }

  void expect_identities(mg::Multigrid& hierarchy) const {
    const std::vector<mg::StageErrors> errors = measure_errors(hierarchy.hierarchy(), laplace());
    ASSERT_EQ(errors.size(), hierarchy.settings().stages.size());
    for (const mg::StageErrors& e : errors)
      for (const double error : {e.vectors, e.orthonormal, e.galerkin, e.gamma5}) EXPECT_LE(error, storage_error);
  }

private:
  std::optional<Quarks> laplace_;
};

TEST_F(LaplaceMultigrid, IdentitiesHoldOnEveryLevel) {
  load_laplacian({12, 4, 4, 8}, 0.12);
  for (const mg::Settings& asked : {shaped({{twos, 8}, {{3, 1, 2, 1}, 9}}), shaped({{{3, 1, 1, 1}, 3}}, Format::f32),
                                    shaped({{{3, 2, 4, 4}, 17}})}) {
    SCOPED_TRACE(to_text(asked));
    mg::Multigrid hierarchy(laplace(), asked);
    expect_identities(hierarchy);
  }
}

// With M as solvers apply it, which shares nothing with the parts that the coarse operator was made from.
TEST_F(LaplaceMultigrid, TheCoarseOperatorIsRMP) {
  for (const int directions : {4, 3}) {
    param.laplace3D = directions;
    load_laplacian({8, 4, 4, 8}, 0.12);
    mg::Multigrid hierarchy(laplace(), shaped({{twos, 6}}, Format::f32));
    const mg::Stage& stage = hierarchy.hierarchy().stages().front();
    EXPECT_EQ(stage.below.grid().numbers(), 8);
    Field fine_vectors(laplace().dirac().lattice(), Shape::staggered(2), Format::f32, 3);
    Field images = fine_vectors.like();
    fill_with_noise(fine_vectors, 1);
    const Field v = stage.transfer.restricted(fine_vectors);
    stage.transfer.prolong(fine_vectors, v);
    FullOperator(laplace().dirac()).apply(images, fine_vectors);
    const Field expected = stage.transfer.restricted(images);
    Field found = stage.below.with_twist(0).apply(v);
    for (const double error : blas::axpbyz_norm(found, 1, expected, -1, found) / blas::norm2(expected))
      EXPECT_LE(std::sqrt(error), storage_error) << directions << " directions";
  }
}

// An iteration applies the operator in each smoothing step, for a residual, and in GCR.
TEST_F(LaplaceMultigrid, SavesIterationsAtALightMass) {
  load_laplacian({8, 8, 8, 8}, 0.133); // 0.5% below the critical value
  const int by_cg = iterations_with(nullptr, Method::cg);
  const int by_gcr = iterations_with(nullptr, Method::gcr);
  mg::Settings deflated = shaped({{twos, 6}}, Format::f32);
  deflated.deflation = 8;
  for (const mg::Settings& asked : {mg::Settings{}, shaped({{twos, 6}, {twos, 6}}), deflated}) {
    SCOPED_TRACE(to_text(asked));
    mg::Multigrid hierarchy(laplace(), asked);
    const int cycles = iterations_with(&hierarchy);
    EXPECT_LT(5 * cycles, by_cg);
    EXPECT_LT(cycles * (hierarchy.settings().stages[0].post_steps + 2), by_gcr);
    EXPECT_LE(iterations_with(&hierarchy, Method::gcr, {.dagger = Dagger::yes}), cycles + 2);
  }
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(LaplaceMultigrid, FollowsTheMassAndKeepsItsVectorsInAFile) {
  const SharedFolder folder;
  const mg::Settings asked = shaped({{twos, 5}, {{1, 1, 2, 2}, 4}});
  load_laplacian({8, 4, 4, 8}, 0.11);
  mg::Multigrid hierarchy(laplace(), asked);
  load_laplacian({8, 4, 4, 8}, 0.13);
  EXPECT_GT(measure_errors(hierarchy.hierarchy(), laplace()).front().galerkin, 10 * storage_error);
  hierarchy.update(laplace(), mg::Update::operators);
  expect_identities(hierarchy);

  hierarchy.save_vectors(folder.path("vectors"));
  mg::Multigrid loaded(laplace(), asked, folder.path("vectors"));
  for (std::size_t l = 0; l < asked.stages.size(); l++) {
    const Field& saved = *hierarchy.hierarchy().stages()[l].vectors;
    Field difference = saved.like();
    blas::axpbyz(difference, 1, saved, -1, *loaded.hierarchy().stages()[l].vectors);
    for (const double error : blas::norm2(difference) / blas::norm2(saved)) EXPECT_LE(std::sqrt(error), storage_error);
  }
  EXPECT_NEAR(iterations_with(&loaded), iterations_with(&hierarchy), 1);
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(LaplaceMultigrid, Refusals) {
  load_laplacian({8, 4, 4, 8}, 0.12);
  EXPECT_THAT([&] { mg::Multigrid(laplace(), shaped({{{1, 1, 1, 2}, 7}})); }, Refuses("room for 6", "not 7"));
  mg::Multigrid hierarchy(laplace(), shaped({{twos, 2}}));
  param.dslash_type = QUDA_WILSON_DSLASH;
  EXPECT_THAT([&] { hierarchy.update(action(), mg::Update::operators); }, Refuses("3 complex numbers", "takes 12"));

  load(QUDA_STAGGERED_DSLASH, small);
  EXPECT_EQ(as_coarsenable(quarks().dirac()), nullptr);
}

} // namespace
} // namespace quiver::test
