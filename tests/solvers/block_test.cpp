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

TEST_F(Block, IsChosenForBatchesOfLightQuarksUnlessToldOtherwise) {
  EXPECT_TRUE(is_used_for(4));
  const int shared = param.iter;
  EXPECT_FALSE(is_used_for(3));
  param.mass = 0.5;
  EXPECT_FALSE(is_used_for(4));
  start("block=off");
  EXPECT_FALSE(is_used_for(4));
  EXPECT_LT(shared, param.iter / 2);
  start("block=on");
  EXPECT_TRUE(is_used_for(2));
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
  invert_all(noises(1));
  const QudaInvertParam one = param;
  const Spinors b(8, noise(0));
  expect_solved(invert_all(b), b);
  EXPECT_NEAR(param.iter, one.iter, 0.15 * one.iter);
  EXPECT_LT(param.gflops, 3 * one.gflops);
}

// 128 sources take several blocks, each of which soon spans all 192 dimensions.
TEST_F(Block, TakesBatchesOfAnySizeAndExhaustsASmallSpace) {
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  for (const int count : {5, 13, 128}) {
    const Spinors b = ragged(count);
    expect_solved(invert_all(b), b);
  }
  EXPECT_EQ(output().find("not converged"), std::string::npos) << output();
}

} // namespace
} // namespace quiver::test
