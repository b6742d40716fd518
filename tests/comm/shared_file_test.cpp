#include "comm/shared_file.hpp"
#include "support/ranks.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <random>

namespace quiver::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class SharedFile : public testing::Test {
protected:
  static void write_text(const std::string& path, const std::string& text) {
    OutputFile file(path, all_ranks());
    file.write(text, 0);
    file.commit();
  }

  void round_trip(const Communicator& comm, const Extents& lattice, int site_bytes,
                  const std::string& name = "field") const {
    std::string whole(volume_of(lattice) * site_bytes, '\0');
    std::ranges::generate(whole, [random = std::minstd_rand(1)]() mutable { return static_cast<char>(random() >> 8); });
    const SiteArray array{5, site_bytes, comm.split(lattice)};
    const std::string mine = part_of(whole, array.part);
    const std::string path = folder.path(name);

    OutputFile file(path, comm);
    file.write("head:", 0);
    file.write_sites(array, [&](std::span<std::byte> sites, std::int64_t first) {
      std::memcpy(sites.data(), &mine[first * site_bytes], sites.size());
    });
    file.write(":tail", array.offset + array.bytes());
    file.commit();
    EXPECT_TRUE(contents_of(path) == "head:" + whole + ":tail") << to_string(comm.grid());

    std::string read(mine.size(), '\0');
    read_sites(path, array, comm, [&](std::span<std::byte> sites, std::int64_t first) {
      std::memcpy(&read[first * site_bytes], sites.data(), sites.size());
    });
    EXPECT_TRUE(read == mine) << to_string(comm.grid());
  }

  SharedFolder folder;
};

TEST_F(SharedFile, HoldsTheSitesInGlobalOrderOnEveryGrid) {
  const Extents lattice{4, 12, 8, 4};
  for (const Communicator& comm : every_split_of(lattice)) round_trip(comm, lattice, 3);
}

TEST_F(SharedFile, TakesPathsThatTroubleMpiLibraries) {
  const std::string deep = std::string(200, 'a') + "/" + std::string(200, 'b');
  SharedFolder::on_root([&] { fs::create_directories(folder.path(deep)); });
  round_trip(all_ranks(), {2, 2, 2, 24}, 8, deep + "/field");
  round_trip(all_ranks(), {2, 2, 2, 24}, 8, "run:1 of 2");
}

// They trouble ROMIO, which MPICH uses and which one run of this suite chooses.
TEST_F(SharedFile, C41_TakesColonsAndLongNamesOnEveryGrid) {
  SharedFolder::on_root([&] { fs::create_directories(folder.path("12:30")); });
  const Extents lattice{4, 12, 8, 4};
  for (const Communicator& comm : every_split_of(lattice))
    for (const std::string& name : {std::string("12:30/field"), std::string("cfg:100"), std::string(250, 'n')})
      round_trip(comm, lattice, 3, name);
}

TEST_F(SharedFile, MovesALargeArrayInPieces) {
  if (job_size() > 2) GTEST_SKIP() << "two ranks cover it";
  round_trip(on_grid({job_size(), 1, 1, 1}), {12, 6, 6, 10}, 8200);
}

TEST_F(SharedFile, ReachesPastFourGigabytes) {
  const std::string path = folder.put("sparse", "");
  const SiteArray array{std::int64_t{5} << 30, 1, all_ranks().split({2, 2, 2, 24})};
  SharedFolder::on_root(
      [&] { std::ofstream(path, std::ios::binary).seekp(array.offset) << std::string(array.bytes(), 'q'); });
  std::int64_t found = 0;
  read_sites(path, array, all_ranks(),
             [&](std::span<std::byte> sites, std::int64_t) { found += std::ranges::count(sites, std::byte{'q'}); });
  EXPECT_EQ(found, volume_of(array.part.local));
}

TEST_F(SharedFile, AFailureOnOneRankLeavesOnlyTheOldFile) {
  const std::string path = folder.put("field", "old");
  const auto write = [&] {
    OutputFile file(path, all_ranks());
    file.write_sites({0, 8, all_ranks().split({2, 2, 2, 24})}, [](std::span<std::byte>, std::int64_t) {
      require(all_ranks().rank() < all_ranks().size() - 1, "no data");
    });
    file.commit();
  };
  EXPECT_THAT(write, Refuses("no data"));
  EXPECT_THAT(folder.names(), ElementsAre("field"));
  EXPECT_EQ(contents_of(path), "old");
}

TEST_F(SharedFile, LackOfSpaceLeavesOnlyTheOldFile) {
  const std::string path = folder.put("field", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1 << 20, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THAT([&] { write_text(path, std::string(2 << 20, 'x')); }, Refuses(path, "needs 2097152 bytes"));
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(folder.names(), ElementsAre("field"));
  EXPECT_EQ(contents_of(path), "old");
}

TEST_F(SharedFile, C36AGroupTakesItsNamesTogether) {
  const std::array paths{folder.put("a", "old"), folder.path("b"), folder.path("c")};
  const auto write_all = [&](const std::function<void()>& before_commit) {
    OutputGroup group(all_ranks());
    for (const std::string& path : paths) group.claim(path, 1 << 16, OutputGroup::Writers::all_ranks);
    for (const std::string& path : paths) write_text(path, "new");
    EXPECT_EQ(contents_of(paths[0]), "old");
    SharedFolder::on_root(before_commit);
    group.commit();
  };
  EXPECT_THAT([&] { write_all([&] { fs::create_directory(paths[2]); }); }, Refuses("cannot write", paths[2]));
  EXPECT_THAT(folder.names(), ElementsAre("a", "c"));
  EXPECT_EQ(contents_of(paths[0]), "old");

  SharedFolder::on_root([&] { fs::remove(paths[2]); });
  write_all([] {});
  EXPECT_THAT(folder.names(), ElementsAre("a", "b", "c"));
  for (const std::string& path : paths) EXPECT_EQ(contents_of(path), "new");
}

TEST_F(SharedFile, C36NeverStandsInForAClosedStream) {
  const int kept = dup(STDERR_FILENO);
  close(STDERR_FILENO);
  OutputFile file(folder.path("field"), all_ranks());
  const bool still_closed = fcntl(STDERR_FILENO, F_GETFD) < 0;
  dup2(kept, STDERR_FILENO);
  close(kept);
  EXPECT_TRUE(still_closed);
}

TEST_F(SharedFile, KeepsSymbolicLinksAndPermissions) {
  const std::string real = folder.put("real", "old");
  SharedFolder::on_root([&] {
    fs::permissions(real, fs::perms{0640});
    fs::create_symlink("real", folder.path("link"));
    fs::create_symlink("future", folder.path("dangling"));
  });
  write_text(folder.path("link"), "new");
  write_text(folder.path("dangling"), "born");
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(contents_of(real), "new");
  EXPECT_EQ(fs::status(real).permissions(), fs::perms{0640});
  EXPECT_EQ(contents_of(folder.path("future")), "born");
}

TEST_F(SharedFile, RefusesWhatIsNotAFile) {
  SharedFolder::on_root([&] {
    fs::create_directory(folder.path("folder"));
    fs::create_symlink("loop", folder.path("loop"));
    mkfifo(folder.path("pipe").c_str(), 0600);
  });
  for (const auto& [name, reason] :
       {std::pair{"folder", "is a folder"}, {"pipe", "is a pipe"}, {"loop", "symbolic links"}}) {
    const std::string path = folder.path(name);
    EXPECT_THAT([&] { write_text(path, "x"); }, Refuses("cannot write", reason));
    EXPECT_THAT([&] { InputFile{path}; }, Refuses("cannot read", reason));
  }
  EXPECT_THAT([&] { write_text(folder.path("missing/field"), "x"); }, Refuses("missing' does not exist"));
  EXPECT_THAT([&] { write_text("", "x"); }, Refuses("empty name"));
  EXPECT_THAT(folder.names(), ElementsAre("folder", "loop", "pipe"));
}

} // namespace
} // namespace quiver::test
