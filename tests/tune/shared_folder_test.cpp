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
  EXPECT_EQ(folder.files().size(), 3);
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

} // namespace
} // namespace quiver::test
