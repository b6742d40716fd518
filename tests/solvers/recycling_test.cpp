// The solvers that keep low modes: GMRES-DR over its restarts, and eigCG from solve to solve.
#include "solvers/fixture.hpp"

#include <gmock/gmock.h>

namespace quiver::test::recycling_tests {
namespace {

using Recycling = Solvers;

TEST_F(Recycling, GmresDrLosesLittleToItsRestarts) {
  param.mass = 0.01;
  param.inv_type = QUDA_GCR_INVERTER;
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  param.maxiter = 10000;
  load(QUDA_STAGGERED_DSLASH, {2, 2, 4, 4});
  const auto iterations = [&] {
    const Spinors b = noises(2);
    const Spinors x = invert_all(b);
    for (const int k : {0, 1}) EXPECT_TRUE(solved(x[k], b[k], k));
    return param.iter;
  };
  param.gcrNkrylov = param.max_search_dim = 20;
  param.n_ev = 10;
  const int restarted = iterations();
  param.inv_type = QUDA_GMRESDR_INVERTER;
  EXPECT_LT(iterations(), 0.1 * restarted);
  param.n_ev = 20;
  EXPECT_TRUE(refused([&] { invert(source()); }, {"n_ev is 20", "max_search_dim is 20"}));
}

TEST_F(Recycling, EigCgKeepsItsModesInTheHandle) {
  param.mass = 0.002;
  param.maxiter = 10000;
  load(QUDA_STAGGERED_DSLASH, {4, 4, 4, 8});
  use_cg();
  ASSERT_TRUE(solves());
  const int plain = param.iter;
  QudaEigParam eig = newQudaEigParam();
  param.deflation_op = newDeflationQuda(&eig);
  param.inv_type = QUDA_INC_EIGCG_INVERTER;
  param.deflation_grid = 100;
  ASSERT_TRUE(solves());
  ASSERT_TRUE(solves());
  EXPECT_LT(param.iter, plain / 10);
  destroyDeflationQuda(param.deflation_op);
  EXPECT_TRUE(refused([&] { invert(source()); }, {"deflation_op", "newDeflationQuda"}));
}

} // namespace
} // namespace quiver::test::recycling_tests
