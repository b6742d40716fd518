// Nothing that an earlier call left behind may decide a later one's answer.
#include "api/fixture.hpp"

#include <quiver.h>

namespace quiver::test {
namespace {

class ComputedTerm : public Api {
protected:
  void SetUp() override {
    param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
    param.clover_csw = csw;
    load(QUDA_CLOVER_WILSON_DSLASH, small);
  }

  [[nodiscard]] HostLinks unitary_links(int seed) const {
    return with_time_boundary(reference::random_links(background->links.lattice, seed, 0.5), gauge.t_boundary);
  }

  // Leaves the clover term alone, here and in the library.
  void load_links(const HostLinks& links) {
    background->links = links;
    loadGaugeQuda(ranks().local(links).data(), &gauge);
  }

  static constexpr double csw = 1.3;
};

TEST_F(ComputedTerm, TakesTheKappaOfEachLoad) { // C25
  for (const double kappa : {0.11, 0.07}) {
    param.kappa = kappa;
    loadCloverQuda(nullptr, nullptr, &param);
    background->set_clover(compute_clover(background->links, kappa * csw));
    EXPECT_TRUE(solves()) << kappa;
  }
}

TEST_F(ComputedTerm, FollowsNewLinks) {
  loadCloverQuda(nullptr, nullptr, &param);
  for (const int seed : {7, 8, 9}) {
    if (seed == 9) freeGaugeQuda();
    load_links(unitary_links(seed));
    background->set_clover(compute_clover(background->links, param.kappa * csw));
    EXPECT_TRUE(solves()) << seed;
  }
}

TEST_F(ComputedTerm, FollowsLinksOfOtherExtents) {
  loadCloverQuda(nullptr, nullptr, &param);
  load_links(random_links(uneven));
  background->set_clover(compute_clover(background->links, param.kappa * csw));
  EXPECT_TRUE(solves());
}

TEST_F(ComputedTerm, DoesNotKeepItsLinksOnTheDevice) {
  const auto freed_with_the_links = [&] {
    const std::size_t before = quiverMemoryUse().in_use;
    freeGaugeQuda();
    return before - quiverMemoryUse().in_use;
  };
  const std::size_t beside_a_given_term = freed_with_the_links();
  load_links(background->links);
  loadCloverQuda(nullptr, nullptr, &param);
  EXPECT_EQ(freed_with_the_links(), beside_a_given_term);
}

// Chroma's term for nu = 1: the field strength of the unitary links, with c_sw / xi in the spatial planes.
TEST_F(ComputedTerm, IsChromasOnAnAnisotropicLattice) {
  gauge.anisotropy = 2.38;
  for (const int seed : {7, 8}) {
    load_links(with_anisotropy(unitary_links(seed), gauge.anisotropy));
    if (seed == 7) loadCloverQuda(nullptr, nullptr, &param);
    background->set_clover(compute_clover(unitary_links(seed), param.kappa * csw, param.kappa * csw / 2.38));
    EXPECT_TRUE(close(mat(source()), host().mat(source()))) << seed;
    EXPECT_TRUE(solves()) << seed;
  }
}

// PyQUDA sets two coefficients so: it computes the term on rescaled links, and then loads the true ones.
TEST_F(ComputedTerm, KeepsTheWeightsThatRescaledLinksGaveIt) {
  const HostLinks rescaled = with_anisotropy(unitary_links(7), 1.7);
  load_links(rescaled);
  loadCloverQuda(nullptr, nullptr, &param);
  gauge.anisotropy = 2.38;
  for (const int seed : {7, 8}) {
    load_links(with_anisotropy(unitary_links(seed), gauge.anisotropy));
    background->set_clover(compute_clover(with_anisotropy(unitary_links(seed), 1.7), param.kappa * csw));
    EXPECT_TRUE(close(mat(source()), host().mat(source()))) << seed;
  }
}

using Inputs = Api;

TEST_F(Inputs, ThatAreUnsetStayUnset) {
  gauge.reconstruct_sloppy = QUDA_RECONSTRUCT_INVALID;
  param.cuda_prec_sloppy = QUDA_INVALID_PRECISION;
  param.dslash_type = QUDA_WILSON_DSLASH;
  background.emplace(random_links(small));
  loadGaugeQuda(ranks().local(background->links).data(), &gauge);
  EXPECT_TRUE(solves());
  EXPECT_EQ(gauge.reconstruct_sloppy, QUDA_RECONSTRUCT_INVALID);
  EXPECT_EQ(param.cuda_prec_sloppy, QUDA_INVALID_PRECISION);
}

// C28. An allocator is free to give an address again or not, so there are several rounds.
class Handles : public Api {
protected:
  static constexpr int rounds = 6;
  Variable untuned{"QUDA_ENABLE_TUNING", "0"};

  void SetUp() override { restart(); }
};

TEST_F(Handles, OfDestroyedHierarchiesAreRefused) {
  load(QUDA_WILSON_DSLASH, small);
  QudaInvertParam fine = param;
  QudaMultigridParam settings = newQudaMultigridParam();
  settings.invert_param = &fine;
  settings.n_level = 2;
  settings.n_vec[0] = 4;
  std::fill_n(settings.geo_block_size[0], 4, 2);
  param.inv_type = QUDA_GCR_INVERTER;
  param.gcrNkrylov = 8;
  param.inv_type_precondition = QUDA_MG_INVERTER;
  std::vector<void*> destroyed;
  for (int round = 0; round < rounds; round++) {
    void* living = newMultigridQuda(&settings);
    for (void* handle : destroyed) {
      param.preconditioner = handle;
      EXPECT_TRUE(refused([&] { invert(source()); }, {"preconditioner", "not a living"}));
    }
    destroyMultigridQuda(destroyed.emplace_back(living));
  }
}

TEST_F(Handles, OfFreedDeflationSpacesAreRefused) {
  load(QUDA_STAGGERED_DSLASH, {2, 2, 2, 4});
  QudaEigParam eig = newQudaEigParam();
  eig.n_conv = 2;
  eig.tol = 1e-2;
  param.inv_type = QUDA_CG_INVERTER;
  param.eig_param = &eig;
  std::vector<void*> freed;
  for (int round = 0; round < rounds; round++) {
    eig.preserve_deflation = QUDA_BOOLEAN_TRUE;
    invert(source());
    void* living = eig.preserve_deflation_space;
    for (void* handle : freed) {
      eig.preserve_deflation_space = handle;
      EXPECT_TRUE(refused([&] { invert(source()); }, {"preserve_deflation_space", "not a living"}));
    }
    eig.preserve_deflation_space = freed.emplace_back(living);
    eig.preserve_deflation = QUDA_BOOLEAN_FALSE;
    invert(source());
  }
}

} // namespace
} // namespace quiver::test
