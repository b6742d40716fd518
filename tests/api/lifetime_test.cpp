// Starting, ending and running for long.
#include "api/fixture.hpp"

#include <malloc.h>

#include <filesystem>

namespace quiver::test {
namespace {

using Lifetime = Api;

std::ptrdiff_t open_files() { return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd")); }

// malloc counts the freed blocks in its thread's cache as in use, so every size in that cache is filled first.
double heap_bytes() {
  for (std::size_t bytes = 24; bytes <= 1032; bytes += 16) {
    std::array<std::vector<char>, 16> blocks;
    for (std::vector<char>& block : blocks) block.resize(bytes);
  }
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

TEST_F(Lifetime, RestartsLeaveTheCallersDeviceMemoryAndMpiAlone) {
  const std::vector<double> numbers{1, 2, 3};
  DeviceArray callers(numbers);
  load(QUDA_CLOVER_WILSON_DSLASH, small);
  initQuda(-1);
  EXPECT_TRUE(solves());
  endQuda();
  endQuda();
  freeGaugeQuda();
  freeCloverQuda();
  EXPECT_TRUE(same_bits(ranks().gather(ranks().local(source())).values, source().values));

  initQudaDevice(-1);
  initQudaMemory();
  load(QUDA_CLOVER_WILSON_DSLASH, {6, 6, 6, 6});
  EXPECT_TRUE(solves());
  std::vector<double> kept(3);
  callers.copy_to(kept.data());
  EXPECT_EQ(kept, numbers);
}

TEST_F(Lifetime, FiveThousandRoundsOfLoadSolveAndFreeLeakNothing) {
  constexpr int rounds = 5000;
  param.kappa = 0.02;
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  load(QUDA_CLOVER_WILSON_DSLASH, {2, 2, 2, 2});
  const Spinor b = source();
  const Spinor expected = invert(b);
  ASSERT_TRUE(solved(expected, b));
  const auto run = [&](int count) {
    for (int round = 0; round < count && !HasFailure(); round++) {
      reload();
      EXPECT_TRUE(same_bits(invert(b).values, expected.values)) << "round " << round;
      freeGaugeQuda();
      freeCloverQuda();
    }
  };
  run(2);
  const MemoryUse device = library_device().memory_use();
  const std::ptrdiff_t files = open_files();
  const double heap = heap_bytes();
  run(rounds - 2);
  EXPECT_EQ(library_device().memory_use().live, device.live);
  EXPECT_EQ(library_device().memory_use().pooled, device.pooled);
  EXPECT_EQ(open_files(), files);
  EXPECT_LT(heap_bytes() - heap, 16 * rounds) << "malloc's smallest block has 32 bytes";
}

// Each end finds the fields still loaded.
TEST_F(Lifetime, RestartsLeakNothing) {
  constexpr int rounds = 100;
  param.kappa = 0.02;
  load(QUDA_CLOVER_WILSON_DSLASH, {2, 2, 2, 2});
  const auto run = [&](int count) {
    for (int round = 0; round < count && !HasFailure(); round++) {
      restart();
      reload();
      EXPECT_TRUE(solves()) << "round " << round;
    }
  };
  run(10);
  const MemoryUse device = library_device().memory_use();
  const std::ptrdiff_t files = open_files();
  const double heap = heap_bytes();
  run(rounds);
  EXPECT_EQ(library_device().memory_use().peak, device.peak);
  EXPECT_EQ(open_files(), files);
  EXPECT_LT(heap_bytes() - heap, 16 * rounds) << "malloc's smallest block has 32 bytes";
}

// No other test has these extents.
TEST_F(Lifetime, ASecondRunReadsTheTunecacheAndTunesNothing) {
  const auto run = [&](const char* tuning) {
    const Variable variable("QUDA_ENABLE_TUNING", tuning);
    restart();
    param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
    load(QUDA_CLOVER_WILSON_DSLASH, {8, 2, 6, 4});
    return invert(source());
  };
  const Spinor first = run("1");
  EXPECT_TRUE(solved(first, source()));
  EXPECT_GT(tuned_count(), 0);
  EXPECT_TRUE(same_bits(run("1").values, first.values));
  EXPECT_EQ(tuned_count(), 0);
  EXPECT_TRUE(same_bits(run("0").values, first.values));
  EXPECT_EQ(warnings(), 0) << output();
}

TEST_F(Lifetime, VerbosityInTheStructLastsForItsCall) {
  load(QUDA_WILSON_DSLASH, small);
  invert(source());
  EXPECT_EQ(output(), "");
  param.verbosity = QUDA_VERBOSE;
  invert(source());
  const std::string printed = output();
  EXPECT_GE(std::ranges::count(printed, '\n'), param.iter);
  endQuda();
  EXPECT_EQ(output(), printed);
}

} // namespace
} // namespace quiver::test
