// Runs on two ranks. A mistake here tends to show as a hang, which ctest's time limit ends.
#include "tune/fixtures.hpp"

namespace quiver::test {
namespace {

class TwoRanks : public testing::Test {
protected:
  TwoRanks() { kernel.search_space.collective = true; }

  void expect_same_launches() {
    std::string mine;
    for (const LaunchParam& p : kernel.launched)
      mine += fmt::format("{} {} {} {} {};", p.block_items, p.block_rows, p.grid, p.shared_bytes, p.variant);
    std::string first = mine;
    ranks.broadcast(first);
    EXPECT_EQ(mine, first);
    EXPECT_EQ(kernel.value(), 1);
  }

  Communicator ranks{GridRequest{{1, 1, 1, 2}, {}, nullptr}};
  bool leads = ranks.rank() == 0;
  ScratchFolder folder; // each rank has its own, as on hosts without a common file system
  Options options = folder.options();
  Increment kernel{"together"};
};

TEST_F(TwoRanks, OrdinaryKernelsAreTunedAloneAndOnlyRankZeroUsesTheFolder) {
  Job job(options, ranks);
  EXPECT_EQ(leads ? job.run({"a", "b"}) : job.run({"c"}), leads ? 2 : 1);
  job.profile.write(options, job.log);
  EXPECT_EQ(folder.files().empty(), !leads);
  EXPECT_EQ(Job(options, ranks).run({"a", "b"}), 0);
}

TEST_F(TwoRanks, MakeTheSameTrialsThoughTheirKernelsDiffer) {
  Job job(options, ranks);
  Increment inner("inner");
  if (!leads) {
    kernel.most_threads = 64;
    kernel.search_space.range.items = 1024;
    kernel.also = [&](const LaunchParam&) { job.tuner.run(inner); };
  }
  job.tuner.run(kernel);
  expect_same_launches();
  job.tuner.save();

  Job next(options, ranks);
  next.tuner.choose(kernel);
  EXPECT_EQ(next.tuner.tuned_count(), 0);
}

TEST_F(TwoRanks, BothSearchIfOnlyOneHasAnEntry) {
  folder.write(format_cache({{the_device().info().name, "another build", kernel.key(), {{.variant = 1}, 1e-5}}}));
  options.version_check = leads;
  Job job(options, ranks);
  job.tuner.run(kernel);
  EXPECT_EQ(job.tuner.tuned_count(), 1);
  expect_same_launches();
}

TEST_F(TwoRanks, NeitherSearchesIfOneLacksMemory) {
  if (!leads) kernel.claimed_bytes = 2 * the_device().info().memory;
  Job(options, ranks).tuner.run(kernel);
  EXPECT_EQ(kernel.launched.size(), 1);
}

TEST_F(TwoRanks, NeitherSearchesIfOneHasTuningOff) {
  options.tuning = !leads;
  EXPECT_EQ(Job(options, ranks).run({"a"}), 0);
}

} // namespace
} // namespace quiver::test
