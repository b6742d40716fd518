// Block CG, beyond the contract.
#include "solvers/fixture.hpp"

namespace quiver::test {
namespace {

class Block : public Solvers {
protected:
  Block() { start(""); }

  void start(const std::string& use) {
    const Variable forced("QUIVER_USE", use);
    restart();
    param.mass = 0.02;
    param.mass_normalization = QUDA_MASS_NORMALIZATION;
    param.maxiter = 5000;
    load(QUDA_STAGGERED_DSLASH, {4, 4, 2, 4});
    use_cg();
  }

  bool is_used_for(int sources) {
    param.verbosity = QUDA_SUMMARIZE;
    const std::size_t before = output().size();
    expect_solved(invert_all(noises(sources)), noises(sources));
    return output().find("Block CG", before) != std::string::npos;
  }
};

TEST_F(Block, IsAsQuiverUseSays) {
  start("block=off");
  EXPECT_FALSE(is_used_for(4));
  const int apart = param.iter;
  start("block=on");
  EXPECT_TRUE(is_used_for(4));
  EXPECT_LT(param.iter, apart / 2);
  param.mass = 0.5;
  EXPECT_TRUE(is_used_for(2));
}

// The density of low modes decides, and no threshold of mass, volume or batch size.
TEST_F(Block, C31IsChosenWhereItSavesMostIterationsAndNotWhereItSavesFew) {
  if (library_device().info().is_gpu) GTEST_SKIP() << "on a lattice this small, a block's waits decide";
  const Variable untuned("QUDA_ENABLE_TUNING", "0");
  struct Case {
    double mass;
    int sources;
    bool smooth; // links, which have no low modes on a small lattice
  };
  for (const Case c : {Case{0.005, 12, false},
                       {0.006, 10, false},
                       {0.025, 12, false},
                       {0.005, 3, false},
                       {0.5, 12, false},
                       {0.005, 12, true}}) {
    SCOPED_TRACE(testing::Message() << "mass " << c.mass << ", " << c.sources << " sources, smooth " << c.smooth);
    const auto is_used_with = [&](const std::string& use) {
      const Variable forced("QUIVER_USE", use);
      restart();
      param.mass = c.mass;
      param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
      for (int mu = 0; mu < 4; mu++) gauge.X[mu] = 4 / rank_grid().at(mu);
      const reference::Lattice lattice({4, 4, 4, 4});
      const HostLinks links = c.smooth ? reference::random_links(lattice, 1, 0.2) : reference::random_links(lattice, 1);
      load(QUDA_STAGGERED_DSLASH, with_time_boundary(links, gauge.t_boundary));
      return is_used_for(c.sources);
    };
    const bool chosen = is_used_with("");
    const double iterations = param.iter;
    is_used_with(chosen ? "block=off" : "block=on");
    // An iteration of a block costs up to about twice as much.
    EXPECT_LT(iterations, (chosen ? 0.5 : 2) * param.iter) << "chosen " << chosen;
  }
}

TEST_F(Block, SurvivesRepeatedDependentAndZeroSources) {
  start("block=on");
  const Spinor a = noise(0);
  const Spinor c = noise(1);
  // Equal, a combination, nearly equal, and in the Krylov space of another.
  const Spinors b{a, a, 0.0 * a, c, reference::Complex(0, 2) * a - 3.0 * c, a + 1e-7 * noise(2), mat(c), 1e-12 * c};
  for (const QudaPrecision sloppy : {QUDA_DOUBLE_PRECISION, QUDA_SINGLE_PRECISION}) {
    SCOPED_TRACE(testing::Message() << sloppy << " bytes");
    param.cuda_prec_sloppy = sloppy;
    invert_all({a});
    const int alone = param.iter;
    expect_solved(invert_all(b), b);
    EXPECT_LT(param.iter, 2 * alone);
  }
  EXPECT_EQ(output().find("not converged"), std::string::npos) << output();
}

TEST_F(Block, CostsNoMoreForCopiesOfOneSource) {
  start("block=on");
  invert_all(noises(1));
  const QudaInvertParam one = param;
  const Spinors b(8, noise(0));
  expect_solved(invert_all(b), b);
  EXPECT_NEAR(param.iter, one.iter, 0.15 * one.iter);
  EXPECT_LT(param.gflops, 3 * one.gflops);
}

// 128 sources take several blocks, each of which soon spans all 192 dimensions.
TEST_F(Block, TakesBatchesOfAnySizeAndExhaustsASmallSpace) {
  start("block=on");
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  for (const int count : {5, 13, 128}) {
    const Spinors b = ragged(count);
    expect_solved(invert_all(b), b);
  }
  EXPECT_EQ(output().find("not converged"), std::string::npos) << output();
}

} // namespace
} // namespace quiver::test
