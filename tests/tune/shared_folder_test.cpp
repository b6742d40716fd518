// Several processes and one folder. A forked process cannot use its parent's GPU, so these work on the cache alone.
#include "tune/fixtures.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace quiver::test {
namespace {

constexpr int rounds = 6;

TuneKey key_of(int job, int round) { return {"8x8x8x8", fmt::format("job{}", job), fmt::format("round={}", round)}; }

// The process dies within its next write: it holds the lock, and its temporary file is half written.
void die_in_next_write() {
  std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
  const rlimit limit{100, 100};
  setrlimit(RLIMIT_FSIZE, &limit);
}

// Saves one new entry in each round, and exits with the number of its warnings.
pid_t start_job(const ScratchFolder& folder, int job, int fatal_round) {
  if (const pid_t child = fork(); child != 0) return child;
  CapturedLog log;
  TuneCache cache(folder.path, "device", "build", log);
  cache.load(cache.read());
  for (int round = 0; round < rounds; ++round) {
    cache.insert(key_of(job, round), {{.variant = job, .order = round}, 1e-4});
    if (round == fatal_round) die_in_next_write();
    cache.save(std::chrono::minutes(1));
  }
  _exit(log.warnings());
}

// The exit status, or minus the signal.
int ending_of(pid_t child) {
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

TEST(SharedFolder, EightJobsOfWhichSomeAreKilledLoseNoSavedEntry) {
  const ScratchFolder folder;
  const std::vector<int> completed{rounds, 0, rounds, 2, rounds, rounds, 5, rounds};
  std::vector<pid_t> children(completed.size());
  for (int job = 0; job < 8; ++job) children[job] = start_job(folder, job, completed[job]);
  for (int job = 0; job < 8; ++job) EXPECT_EQ(ending_of(children[job]), completed[job] < rounds ? -SIGKILL : 0);

  CapturedLog log;
  TuneCache cache(folder.path, "device", "build", log);
  cache.load(cache.read());
  EXPECT_EQ(log.text(), "");
  for (int job = 0; job < 8; ++job)
    for (int round = 0; round < completed[job]; ++round)
      EXPECT_EQ(cache.find(key_of(job, round)).value_or(Tuned{{0}}).param,
                (LaunchParam{.variant = job, .order = round}));
}

TEST(SharedFolder, TheNextSaveClearsUpAfterAKilledJob) {
  const ScratchFolder folder;
  EXPECT_EQ(ending_of(start_job(folder, 0, 1)), -SIGKILL);
  EXPECT_EQ(folder.files().size(), 4); // with its claim and its temporary file
  EXPECT_EQ(ending_of(start_job(folder, 1, rounds)), 0);
  EXPECT_THAT(folder.files(), testing::UnorderedElementsAre(cache_file_name, "quiver_tunecache.lock"));
  EXPECT_EQ(parse_cache(folder.read()).entries.size(), 1 + rounds);
}

TEST(SharedFolder, AStuckLockIsWaitedForOnceAndNothingIsLost) {
  const ScratchFolder folder;
  CapturedLog log;
  TuneCache cache(folder.path, "device", "build", log);
  cache.insert(key_of(0, 0), {});
  {
    const LockedFolder stuck(folder.path, {});
    cache.save(std::chrono::milliseconds(10));
    cache.save(std::chrono::hours(1));
    EXPECT_EQ(folder.read(), "");
  }
  cache.save();
  EXPECT_EQ(log.warnings(), 1);
  EXPECT_EQ(parse_cache(folder.read()).entries.size(), 1);
}

// The lock of a job on another host is not seen here, and its temporary file is.
TEST(SharedFolder, C41_AJobOnAnotherHostKeepsItsFileAndItsEntries) {
  const ScratchFolder folder;
  const std::string theirs = ".quiver_temporary.0123456789abcdef.77.00000000.new";
  folder.write(format_cache({{"device", "build", key_of(1, 0), {}}}), theirs);
  CapturedLog log;
  TuneCache cache(folder.path, "device", "build", log);
  cache.insert(key_of(0, 0), {});
  cache.save(std::chrono::milliseconds(20));
  EXPECT_THAT(folder.files(), testing::UnorderedElementsAre(theirs, "quiver_tunecache.lock"));

  std::error_code deleted;
  std::filesystem::rename(folder.path + "/" + theirs, folder.path + "/" + cache_file_name, deleted);
  EXPECT_FALSE(deleted);
  cache.save();
  EXPECT_EQ(parse_cache(folder.read()).entries.size(), 2);
}

TEST(SharedFolder, C41_OldFilesOfOtherHostsAreNotWaitedForAndGoInTheEnd) {
  const ScratchFolder folder;
  for (const int hours : {1, 25}) {
    const std::string name = fmt::format(".quiver_temporary.elsewhere.{}", hours);
    folder.write("", name);
    std::filesystem::last_write_time(folder.path + "/" + name,
                                     std::filesystem::file_time_type::clock::now() - std::chrono::hours(hours));
  }
  EXPECT_EQ(ending_of(start_job(folder, 0, rounds)), 0);
  EXPECT_THAT(folder.files(),
              testing::UnorderedElementsAre(cache_file_name, "quiver_tunecache.lock", ".quiver_temporary.elsewhere.1"));
}

TEST(SharedFolder, C41_JobsThatCannotLockEachOtherOutLoseNoEntry) {
  const ScratchFolder folder;
  std::filesystem::create_symlink("no/such/file", folder.path + "/quiver_tunecache.lock");
  std::vector<pid_t> children(8);
  for (int job = 0; job < 8; ++job) children[job] = start_job(folder, job, rounds);
  for (const pid_t child : children) EXPECT_EQ(ending_of(child), 0);
  EXPECT_EQ(parse_cache(folder.read()).entries.size(), 8 * rounds);
}

TEST(SharedFolder, TheCacheOfTheFirstReleaseIsUsedAndKept) {
  const ScratchFolder folder;
  std::filesystem::copy(QUIVER_DATA_FOLDER "/0.1/quiver_tunecache.tsv", folder.path);
  CapturedLog log;
  TuneCache cache(folder.path, "AMD EPYC, 1 threads", "916c5c10082306b4", log);
  cache.load(cache.read());
  const Tuned found = cache.find({"2x2x2x2", "plaquette", "-"}).value_or(Tuned{});
  EXPECT_EQ(found.param, (LaunchParam{32, 3}));
  EXPECT_EQ(found.seconds, 5.5845e-05);
  cache.insert(key_of(0, 0), {});
  cache.save();
  EXPECT_EQ(parse_cache(folder.read()).entries.size(), 4);
  EXPECT_EQ(log.text(), "");
}

} // namespace
} // namespace quiver::test
