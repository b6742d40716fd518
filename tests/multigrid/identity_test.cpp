// P^dagger P = 1, the Galerkin identity and gamma_5 hermiticity, on every level of hierarchies of many shapes.
#include "multigrid/fixture.hpp"
#include "multigrid/verify.hpp"

namespace quiver::test {
namespace {

class Identities : public WithMultigrid {
protected:
  void expect_identities() {
    const std::vector<mg::StageErrors> errors = measure_errors(multigrid().hierarchy(), action());
    ASSERT_EQ(std::ssize(errors), settings.n_level - 1);
    for (int l = 0; const mg::StageErrors& e : errors) {
      SCOPED_TRACE(testing::Message() << "level " << l++);
      EXPECT_LE(e.vectors, storage_error);
      EXPECT_LE(e.orthonormal, storage_error);
      EXPECT_LE(e.galerkin, storage_error);
      EXPECT_LE(e.gamma5, storage_error);
    }
  }

  void check(QudaDslashType quarks, const LocalExtents& local, const std::vector<StageShape>& stages) {
    gauge.t_boundary = QUDA_ANTI_PERIODIC_T;
    load_light(quarks, local);
    set_shape(stages);
    set_up();
    ASSERT_NE(param.preconditioner, nullptr);
    expect_identities();
    EXPECT_TRUE(solves());
    EXPECT_EQ(warnings(), 0) << output();
  }
};

TEST_F(Identities, TwoLevels) { check(QUDA_WILSON_DSLASH, {4, 4, 4, 8}, {{twos, 8}}); }

TEST_F(Identities, ThreeLevels) {
  check(QUDA_CLOVER_WILSON_DSLASH, {8, 4, 4, 4}, {{{2, 2, 1, 2}, 5}, {{2, 1, 2, 1}, 9}});
}

TEST_F(Identities, FourLevels) {
  check(QUDA_CLOVER_WILSON_DSLASH, {4, 4, 4, 8}, {{twos, 6}, {{1, 1, 1, 2}, 4}, {{2, 2, 1, 1}, 3}});
}

TEST_F(Identities, OddCoarseExtents) { check(QUDA_CLOVER_WILSON_DSLASH, {6, 2, 4, 6}, {{twos, 5}, {{1, 1, 2, 3}, 7}}); }

TEST_F(Identities, BlocksOfOddVolume) { check(QUDA_WILSON_DSLASH, {6, 2, 2, 6}, {{{3, 1, 1, 3}, 5}}); }

TEST_F(Identities, OneCoarseSite) { check(QUDA_CLOVER_WILSON_DSLASH, {4, 2, 4, 4}, {{{4, 2, 4, 4}, 8}}); }

TEST_F(Identities, InSinglePrecision) {
  param.cuda_prec_precondition = QUDA_SINGLE_PRECISION;
  check(QUDA_CLOVER_WILSON_DSLASH, small, {{twos, 6}, {twos, 6}});
}

TEST_F(Identities, AnyNumberOfVectors) {
  for (const int vectors : {1, 24, 33, 64}) {
    SCOPED_TRACE(vectors);
    check(QUDA_WILSON_DSLASH, {4, 2, 2, 4}, {{{2, 2, 2, 4}, vectors}});
  }
}

TEST_F(Identities, ManyVectorsOnACoarseLevel) {
  check(QUDA_WILSON_DSLASH, {4, 4, 2, 4}, {{twos, 12}, {{2, 2, 1, 1}, 33}});
}

TEST_F(Identities, WithHalosInEveryDirection) {
  const Variable partition("QUIVER_PARTITION", "15");
  restart();
  check(QUDA_CLOVER_WILSON_DSLASH, {4, 4, 4, 8}, {{twos, 4}, {{2, 1, 2, 1}, 4}});
}

TEST_F(Identities, TheGalerkinIdentityFailsForOtherLinksUntilAnUpdate) {
  check(QUDA_CLOVER_WILSON_DSLASH, small, {{twos, 6}, {{1, 1, 2, 2}, 6}});
  load_links(moved_links(1, 0.2));
  EXPECT_GT(measure_errors(multigrid().hierarchy(), action()).front().galerkin, 10 * storage_error);
  update();
  expect_identities();
}

} // namespace
} // namespace quiver::test
