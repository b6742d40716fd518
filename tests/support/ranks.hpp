// For suites that run unchanged on one rank and on several.
#pragma once

#include "comm/communicator.hpp"
#include "core/error.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace quiver::test {

inline Communicator on_grid(const Extents& grid) {
  GridRequest request;
  request.grid = grid;
  return Communicator(request);
}

inline const Communicator& all_ranks() {
  static const Communicator ranks = on_grid({1, 1, 1, job_size()});
  return ranks;
}

// A communicator for every way of splitting a lattice over this job's ranks.
inline std::vector<Communicator> every_split_of(const Extents& lattice) {
  const int ranks = job_size();
  const Extents bounds{ranks, ranks, ranks, ranks};
  std::vector<Communicator> splits;
  for (std::int64_t i = 0; i < volume_of(bounds); i++) {
    Extents grid = coords_of(i, bounds);
    bool even = true;
    for (int mu = 0; mu < 4; mu++) even &= lattice[mu] % (2 * ++grid[mu]) == 0;
    if (even && volume_of(grid) == ranks) splits.push_back(on_grid(grid));
  }
  return splits;
}

// One rank's sites of a global array in natural order.
template <class Array> Array part_of(const Array& whole, const Subvolume& part) {
  const std::int64_t per_site = std::ssize(whole) / volume_of(part.global);
  Array mine;
  for (std::int64_t i = 0; i < volume_of(part.local); i++) {
    Coords x = coords_of(i, part.local);
    for (int mu = 0; mu < 4; mu++) x[mu] += part.origin[mu];
    const auto site = whole.begin() + lexicographic(x, part.global) * per_site;
    mine.insert(mine.end(), site, site + per_site);
  }
  return mine;
}

// Matches a function that throws an Error whose message has all these parts.
template <class... Parts> auto Refuses(Parts... parts) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

inline std::string contents_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

// A temporary folder that all ranks share. Every member but path() is collective.
class SharedFolder {
public:
  SharedFolder() {
    on_root([&] {
      folder_ = testing::TempDir() + "quiver-test-XXXXXX";
      require(mkdtemp(folder_.data()) != nullptr, "cannot make the folder {}", folder_);
    });
    all_ranks().broadcast(folder_);
  }
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;
  ~SharedFolder() {
    all_ranks().barrier();
    std::error_code ignored;
    if (all_ranks().rank() == 0) std::filesystem::remove_all(folder_, ignored);
  }

  // Runs between what all ranks did before and what they do next.
  static void on_root(const std::function<void()>& step) {
    all_ranks().barrier();
    all_ranks().fail_together([&] {
      if (all_ranks().rank() == 0) step();
    });
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  // Returns the file's path.
  std::string put(const std::string& name, const std::string& bytes) const {
    on_root([&] { std::ofstream(path(name), std::ios::binary) << bytes; });
    return path(name);
  }

  [[nodiscard]] std::set<std::string> names() const {
    all_ranks().barrier();
    std::set<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) found.insert(entry.path().filename());
    all_ranks().barrier();
    return found;
  }

private:
  std::string folder_;
};

} // namespace quiver::test
