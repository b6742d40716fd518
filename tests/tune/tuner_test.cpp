#include "tune/fixtures.hpp"

namespace quiver::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Tuning : public testing::Test {
protected:
  ScratchFolder folder;
  Options options = folder.options();
  Increment kernel{"axpy"};
};

TEST_F(Tuning, TrialsLeaveNoTrace) {
  Job job(options);
  const LaunchParam chosen = job.tuner.choose(kernel);
  const std::size_t trials = kernel.launched.size();
  EXPECT_GT(trials, 1);
  EXPECT_EQ(kernel.value(), 0);
  EXPECT_EQ(job.profile.flops(), 0);

  job.tuner.run(kernel);
  job.tuner.run(kernel);
  EXPECT_EQ(kernel.value(), 2);
  EXPECT_EQ(kernel.launched.size(), trials + 2);
  EXPECT_EQ(kernel.launched.back(), chosen);
  EXPECT_EQ(job.profile.flops(), 20);
  EXPECT_EQ(job.profile.bytes(), 200);
  EXPECT_EQ(job.tuner.tuned_count(), 1);
}

TEST_F(Tuning, AFailedTrialRestoresMemoryAndCachesNothing) {
  Job job(options);
  kernel.also = [&](const LaunchParam&) { require(kernel.launched.size() != 2, "the second launch fails"); };
  EXPECT_THROW(job.tuner.run(kernel), Error);
  EXPECT_EQ(kernel.value(), 0);
  EXPECT_EQ(job.run({}), 0);
  EXPECT_EQ(job.run({"axpy"}), 1);
  EXPECT_EQ(job.profile.flops(), 10);
}

TEST_F(Tuning, ASecondRunTunesNothing) {
  Job first(options);
  const LaunchParam chosen = first.tuner.choose(kernel);
  EXPECT_EQ(first.run({"dot"}), 2);
  const std::string saved = folder.read();

  Job second(options);
  EXPECT_EQ(second.tuner.choose(kernel), chosen);
  EXPECT_EQ(second.run({"axpy", "dot"}), 0);
  EXPECT_EQ(folder.read(), saved);
  EXPECT_EQ(first.log.text() + second.log.text(), "");
}

TEST_F(Tuning, SwitchedOffItNeitherReadsNorWritesTheCache) {
  Job(options).run({"axpy"}, "4x4x4x4");
  folder.write(folder.read() + "a damaged line\n");
  const std::string saved = folder.read();

  Options off = options;
  off.tuning = false;
  Job untuned(off);
  untuned.tuner.run(kernel);
  EXPECT_THAT(kernel.launched, ElementsAre(kernel.search_space.preferred));
  EXPECT_EQ(untuned.run({"axpy"}), 0);
  EXPECT_EQ(untuned.log.warnings(), 0);
  EXPECT_EQ(folder.read(), saved);

  EXPECT_EQ(Job(options).run({"axpy"}), 1);
}

TEST_F(Tuning, APreferredSettingThatCannotRunIsShrunk) {
  options.tuning = false;
  Job job(options);
  kernel.search_space.preferred = {.block_items = 256, .block_rows = 2};
  kernel.most_threads = 100;
  EXPECT_EQ(job.tuner.choose(kernel), (LaunchParam{.block_items = 32, .block_rows = 2}));

  Increment hopeless("hopeless");
  hopeless.most_threads = 0;
  EXPECT_THAT([&] { job.tuner.run(hopeless); }, testing::ThrowsMessage<Error>(HasSubstr("hopeless")));
}

TEST_F(Tuning, WithoutMemoryForABackupThePreferredSettingRunsAndIsNotCached) {
  Job job(options);
  kernel.claimed_bytes = 2 * the_device().info().memory;
  job.tuner.run(kernel);
  EXPECT_THAT(kernel.launched, ElementsAre(kernel.search_space.preferred));
  EXPECT_EQ(job.run({}), 0);
  EXPECT_EQ(folder.read(), "");
}

TEST_F(Tuning, AnEmptyRangeIsNotSearched) {
  kernel.search_space.range.items = 0;
  Job(options).tuner.run(kernel);
  EXPECT_EQ(kernel.launched.size(), 1);
}

TEST_F(Tuning, KernelsInsideAChoiceAreTunedFirstAndCountedOnce) {
  Job job(options);
  Increment other("other");
  Increment choice("transport");
  choice.search_space.has_shape = false;
  choice.search_space.collective = true;
  choice.also = [&](const LaunchParam& param) {
    const Profile::Scope scope(job.profile, Activity::communication);
    job.tuner.run(param.variant == 0 ? kernel : other);
  };
  job.tuner.choose(choice);
  EXPECT_EQ(job.tuner.tuned_count(), 3);
  EXPECT_EQ(job.profile.flops(), 0);
  EXPECT_EQ(job.profile.seconds(Activity::communication), 0);

  job.tuner.run(choice);
  EXPECT_EQ(choice.value(), 1);
  EXPECT_EQ(job.profile.flops(), 10);
}

// The file whose name matches, since the number in it depends on the tests that ran before.
std::string read_matching(const ScratchFolder& folder, const std::string& pattern) {
  for (const std::string& name : folder.files())
    if (testing::Value(name, testing::MatchesRegex(pattern))) return folder.read(name);
  return "no such file";
}

TEST_F(Tuning, ProfilesListKernelsAndWholeProceduresApart) {
  options.trace = true;
  Job job(options);
  Increment choice("transport");
  choice.search_space.has_shape = false;
  choice.also = [&](const LaunchParam&) { job.tuner.run(kernel); };
  for (int i = 0; i < 3; ++i) job.tuner.run(choice);
  job.profile.write(options, job.log);

  const std::string kernels = read_matching(folder, "profile_[0-9]+.tsv");
  EXPECT_THAT(kernels, testing::MatchesRegex(
                           "profile\t[^\n]*# Last updated[^\n]*\n\n"
                           "total time\tpercent\tcum. percent\tcalls\ttime / call\tvolume\tname\taux\tcomment\n"
                           "[^\t]+\t100.00\t100.00\t3\t[^\t]+\t8x8x8x8\taxpy\trows=4\t[^\n]*\n#[^\n]*\n"));
  EXPECT_THAT(read_matching(folder, "profile_async_[0-9]+.tsv"), HasSubstr("\ttransport\t"));
  EXPECT_THAT(read_matching(folder, "trace_[0-9]+.tsv"), HasSubstr("6 of 6 launches"));

  options.profile_stem = "run";
  job.profile.write(options, job.log);
  for (const char* pattern : {"run_[0-9]+.tsv", "run_[0-9]+_async.tsv", "run_trace_[0-9]+.tsv"})
    EXPECT_THAT(read_matching(folder, pattern), HasSubstr("8x8x8x8")) << pattern;
  EXPECT_EQ(job.log.warnings(), 0);
}

TEST_F(Tuning, TheSummaryChargesCallsTimesTheTunedTime) {
  Job job(options);
  kernel.activity = Activity::dirac;
  job.tuner.run(kernel);
  const double once = job.profile.seconds(Activity::dirac);
  job.tuner.run(kernel);
  EXPECT_GT(once, 0);
  EXPECT_EQ(job.profile.seconds(Activity::dirac), 2 * once);
  EXPECT_EQ(job.profile.seconds(Activity::blas), 0);
  EXPECT_GT(job.profile.seconds(Activity::tuning), 0);

  job.log.verbosity = Verbosity::silent;
  job.profile.print_summary(job.log);
  EXPECT_EQ(job.log.text(), "");
  job.log.verbosity = Verbosity::summarize;
  job.profile.print_summary(job.log);
  EXPECT_THAT(job.log.text(), testing::ContainsRegex("transfers.*operator +[0-9.]+ +[0-9.]+ +2 .*BLAS.*gauge.*"
                                                     "communication.*tuning"));
}

} // namespace
} // namespace quiver::test
