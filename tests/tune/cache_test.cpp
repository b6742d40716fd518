// What a run may find in its resource folder.
#include "tune/fingerprint.hpp"
#include "tune/fixtures.hpp"

#include <unistd.h>

#include <regex>

namespace quiver::test {
namespace {

using testing::HasSubstr;

class SavedCache : public testing::Test {
protected:
  SavedCache() {
    Job(options).run({"axpy", "dot"});
    clean = folder.read();
    entries = parse_cache(clean).entries;
  }

  // A run makes so many searches and warnings, and leaves a cache that costs the next run nothing.
  void expect_recovery(int searches, int warnings) {
    for (const bool first : {true, false}) {
      Job job(options);
      EXPECT_EQ(job.run({"axpy", "dot"}), first ? searches : 0);
      EXPECT_EQ(job.log.warnings(), first ? warnings : 0) << job.log.text();
    }
  }

  // Runs, saving twice and writing the profile, and expects one warning that names the cause.
  void expect_one_warning(const std::string& cause) {
    Job job(options);
    job.run({"new"});
    EXPECT_EQ(job.run({"newer"}), 2);
    job.profile.write(options, job.log);
    EXPECT_EQ(job.log.warnings(), 1);
    EXPECT_THAT(job.log.text(), HasSubstr(cause));
  }

  ScratchFolder folder;
  Options options = folder.options();
  std::string clean;
  std::vector<CacheEntry> entries;
};

TEST_F(SavedCache, EntriesOfOtherDevicesAndBuildsAreKeptButNotUsed) {
  entries.at(0).device = "NVIDIA A100";
  entries.at(1).build = "0123456789abcdef";
  const std::string foreign = format_cache(entries);
  folder.write(foreign);
  expect_recovery(2, 0);
  EXPECT_THAT(folder.read(), testing::StartsWith(foreign));

  folder.write(foreign);
  options.version_check = false;
  expect_recovery(1, 0);
}

TEST_F(SavedCache, SettingsThatCannotRunAreTunedAgain) {
  const std::vector<LaunchParam> illegal{
      {.block_items = 0},    {.block_items = -32}, {.block_items = 100},
      {.block_items = 1024}, {.block_rows = 0},    {.block_items = 32, .block_rows = 5},
      {.grid = -1},          {.grid = 1 << 30},    {.shared_bytes = 1 << 30},
      {.variant = 2},        {.variant = -1},      {.order = 1}};
  for (const LaunchParam& param : illegal) {
    for (CacheEntry& entry : entries) entry.tuned.param = param;
    folder.write(format_cache(entries));
    expect_recovery(2, 1);
  }
}

TEST_F(SavedCache, NoCutOrChangedByteYieldsAWrongEntry) {
  for (std::size_t i = 0; i < clean.size(); ++i) {
    std::string changed = clean;
    changed[i] ^= 1;
    for (const std::string& text : {clean.substr(0, i), changed})
      for (const CacheEntry& entry : parse_cache(text).entries)
        ASSERT_THAT(entries, testing::Contains(testing::Truly([&](const CacheEntry& original) {
                      return format_cache({original}) == format_cache({entry});
                    })));
  }
}

TEST_F(SavedCache, ACutCostsOnlyTheLastLine) {
  folder.write(clean.substr(0, clean.size() - 12));
  expect_recovery(1, 1);
}

TEST_F(SavedCache, RubbishIsReplaced) {
  folder.write(std::string(5000, '\0') + "\n\t\t\t\n\xff\xfe\n");
  expect_recovery(2, 1);
  folder.write("");
  expect_recovery(2, 0);
}

TEST_F(SavedCache, AnEditorsLineEndsAndByteOrderMarkDoNotMatter) {
  folder.write("\xEF\xBB\xBF" + std::regex_replace(clean, std::regex("\n"), "\r\n") + "\r\n");
  expect_recovery(0, 0);
}

TEST_F(SavedCache, ALaterFormatIsLeftAlone) {
  const std::string later = "quiver_tunecache\t2\tmore\nsomething else\n";
  folder.write(later);
  expect_one_warning("format version 2");
  EXPECT_EQ(folder.read(), later);
}

TEST_F(SavedCache, QudasFilesAndLeftoverLocksCostNothing) {
  const std::string theirs = "tunecache\t1.1.0\n\nvolume\tname\taux\n";
  folder.write(theirs, "tunecache.tsv");
  for (const char* name : {"tunecache.lock", "quiver_tunecache.lock", cache_file_name}) folder.write("", name);
  expect_recovery(2, 0);
  EXPECT_EQ(folder.read("tunecache.tsv"), theirs);
  EXPECT_THAT(folder.files(), testing::Contains("tunecache.lock"));
}

TEST_F(SavedCache, AMissingFolderCostsOneWarning) {
  options.resource_path += "/missing";
  expect_one_warning(options.resource_path);
  EXPECT_FALSE(std::filesystem::exists(options.resource_path));
}

TEST_F(SavedCache, AnUnsetFolderCostsOneWarning) {
  options.resource_path.clear();
  expect_one_warning("QUDA_RESOURCE_PATH is not set");
}

TEST_F(SavedCache, AReadOnlyFolderIsReadAndCostsOneWarning) {
  std::filesystem::permissions(folder.path, std::filesystem::perms{0555});
  for (const std::string& name : folder.files())
    std::filesystem::permissions(folder.path + "/" + name, std::filesystem::perms{0444});
  // Permissions do not bind root.
  const uid_t user = geteuid();
  if (user == 0 && seteuid(65534) != 0) GTEST_SKIP() << "root cannot become another user here";
  expect_recovery(0, 0);
  expect_one_warning("Permission denied");
  ASSERT_EQ(seteuid(user), 0);
  EXPECT_EQ(folder.read(), clean);
}

TEST_F(SavedCache, JobsThatOverlapKeepEachOthersEntries) {
  Job first(options);
  Job second(options);
  first.run({"a"});
  second.run({"b"});
  first.run({"c"});
  EXPECT_EQ(Job(options).run({"axpy", "dot", "a", "b", "c"}), 0);
}

TEST_F(SavedCache, ASearchStartsFromTheNearestVolume) {
  const auto entry = [](const char* volume, const char* aux, int block_items) {
    return CacheEntry{the_device().info().name, kernel_fingerprint(), {volume, "axpy", aux}, {{block_items}, 1e-5}};
  };
  folder.write(format_cache({entry("4x4x4x4", "rows=4", 64), entry("8x8x8x16", "rows=4", 96),
                             entry("16x16x16x16", "rows=4", 256), entry("8x8x8x8", "rows=2", 160)}));
  Increment kernel("axpy");
  Job(options).tuner.run(kernel);
  EXPECT_EQ(kernel.launched.front().block_items, 96);
}

TEST_F(SavedCache, TheOldestBuildsAndEntriesGiveWay) {
  std::vector<CacheEntry> many{{"rarely used device", "0", {"1", "k", ""}, {}}};
  for (std::size_t i = 0; i < TuneCache::most_builds_per_device + 3; ++i)
    many.push_back({the_device().info().name, std::to_string(i), {"1", "k", ""}, {}});
  folder.write(format_cache(many));
  expect_recovery(2, 0);
  const std::vector<CacheEntry> kept = parse_cache(folder.read()).entries;
  ASSERT_EQ(kept.size(), 1 + (TuneCache::most_builds_per_device - 1) + 2);
  EXPECT_EQ(kept[0].device, "rarely used device");
  EXPECT_EQ(kept[1].build, "4");

  many.clear();
  for (std::size_t i = 0; i < TuneCache::most_entries; ++i)
    many.push_back({"other", "0", {std::to_string(i), "k", ""}, {}});
  folder.write(format_cache(many));
  expect_recovery(2, 0);
  EXPECT_EQ(parse_cache(folder.read()).entries.size(), TuneCache::most_entries);
}

TEST_F(SavedCache, AKeyCannotBreakItsLine) {
  EXPECT_EQ(Job(options).run({"tab\tand\nnewline"}), 1);
  Job job(options);
  EXPECT_EQ(job.run({"tab\tand\nnewline"}), 0);
  EXPECT_EQ(job.log.warnings(), 0);
}

} // namespace
} // namespace quiver::test
