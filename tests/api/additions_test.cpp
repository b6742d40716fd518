// The functions of quiver.h.
#include "api/fixture.hpp"

#include <quiver.h>

#include <gmock/gmock.h>

namespace quiver::test {
namespace {

using Additions = Api;

TEST_F(Additions, TheVersionIsThatOfTheHeaders) {
  EXPECT_EQ(quiverVersion(), std::to_string(QUIVER_VERSION_MAJOR) + "." + std::to_string(QUIVER_VERSION_MINOR) + "." +
                                 std::to_string(QUIVER_VERSION_PATCH));
}

TEST_F(Additions, TheLastErrorLastsUntilItIsCleared) {
  quiverClearError();
  load(QUDA_WILSON_DSLASH, small);
  EXPECT_EQ(quiverLastError(), nullptr);
  EXPECT_TRUE(refused([&] { loadGaugeQuda(nullptr, &gauge); }, {"null"}));
  EXPECT_TRUE(solves());
  restart();
  EXPECT_THAT(quiverLastError(), testing::StartsWith("loadGaugeQuda: "));
  quiverClearError();
  EXPECT_EQ(quiverLastError(), nullptr);
}

TEST_F(Additions, AHandlerMayCallTheLibraryAndRemoveItself) {
  load(QUDA_WILSON_DSLASH, small);
  std::string seen;
  quiverSetErrorHandler(
      [](const char* message, void* text) {
        EXPECT_STREQ(quiverLastError(), message);
        quiverClearError();
        quiverSetErrorHandler(nullptr, nullptr);
        quiverReleasePooledMemory();
        *static_cast<std::string*>(text) = message;
      },
      &seen);
  invertQuda(nullptr, nullptr, &param);
  EXPECT_THAT(seen, testing::StartsWith("invertQuda: "));
  EXPECT_TRUE(solves());
}

TEST_F(Additions, EachSourceHasItsOwnReason) {
  load(QUDA_WILSON_DSLASH, small);
  std::array b{0.0 * ranks().local(source()), ranks().local(source())};
  std::array x = b;
  std::array sources{b[0].data(), b[1].data()};
  std::array solutions{x[0].data(), x[1].data()};
  param.num_src = 2;
  param.maxiter = 2;
  invertMultiSrcQuda(solutions.data(), sources.data(), &param);
  EXPECT_EQ(quiverSolveReason(0), QUIVER_CONVERGED);
  EXPECT_EQ(quiverSolveReason(1), QUIVER_ITERATION_LIMIT);
  EXPECT_EQ(quiverSolveReason(2), QUIVER_NO_SOLVE);
  EXPECT_EQ(quiverSolveReason(-1), QUIVER_NO_SOLVE);

  param.maxiter = 1000;
  EXPECT_TRUE(solves());
  EXPECT_EQ(quiverSolveReason(0), QUIVER_CONVERGED);
  EXPECT_EQ(quiverSolveReason(1), QUIVER_NO_SOLVE);
  EXPECT_TRUE(refused([&] { invertQuda(solutions[0], sources[0], nullptr); }, {"null"}));
  EXPECT_EQ(quiverSolveReason(0), QUIVER_NO_SOLVE);

  param.tol = 1e-25;
  invert(source());
  EXPECT_EQ(quiverSolveReason(0), QUIVER_STALLED);
}

TEST_F(Additions, EachShiftHasItsOwnReason) {
  load(QUDA_STAGGERED_DSLASH, small);
  param.inv_type = QUDA_CG_INVERTER;
  param.solution_type = QUDA_MATPC_SOLUTION;
  param.maxiter = 8;
  param.num_offset = 2;
  param.offset[0] = 0.01;
  param.offset[1] = 1e4;
  param.tol_offset[0] = param.tol_offset[1] = 1e-8;
  Spinor b = ranks().local(source());
  std::array x{b, b};
  std::array solutions{x[0].data(), x[1].data()};
  invertMultiShiftQuda(solutions.data(), b.data(), &param);
  EXPECT_EQ(quiverSolveReason(0), QUIVER_ITERATION_LIMIT);
  EXPECT_EQ(quiverSolveReason(1), QUIVER_CONVERGED);
}

TEST_F(Additions, MemoryFollowsTheFieldsAndThePoolCanBeEmptied) {
  const std::size_t empty = quiverMemoryUse().in_use;
  load(QUDA_WILSON_DSLASH, small);
  const std::size_t link_bytes = 576 * std::size_t{256};
  EXPECT_GE(quiverMemoryUse().in_use, empty + link_bytes);
  EXPECT_TRUE(solves());
  const QuiverMemoryUse solved = quiverMemoryUse();
  EXPECT_GT(solved.peak, solved.in_use);
  EXPECT_GT(solved.pooled, 0);

  quiverReleasePooledMemory();
  EXPECT_EQ(quiverMemoryUse().pooled, 0);
  EXPECT_EQ(quiverMemoryUse().in_use, solved.in_use);
  EXPECT_EQ(quiverMemoryUse().peak, solved.peak);
  EXPECT_TRUE(solves());
  freeGaugeQuda();
  EXPECT_LE(quiverMemoryUse().in_use, solved.in_use - link_bytes);

  endQuda();
  quiverReleasePooledMemory();
  EXPECT_EQ(quiverMemoryUse().in_use + quiverMemoryUse().peak + quiverMemoryUse().pooled, 0);
}

} // namespace
} // namespace quiver::test
