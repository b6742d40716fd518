#include "comm/rank_grid.hpp"

#include "comm/communicator.hpp"
#include "comm/grid_choice.hpp"
#include "core/error.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace quiver {
namespace {

constexpr std::size_t most_suggestions = 8;

// Those that split t the most come first, then z and y.
std::vector<Extents> all_grids(int ranks) {
  std::vector<int> divisors;
  for (int d = ranks; d >= 1; d--)
    if (ranks % d == 0) divisors.push_back(d);
  std::vector<Extents> grids;
  for (const int t : divisors)
    for (const int z : divisors)
      for (const int y : divisors)
        if (ranks % (std::int64_t{t} * z * y) == 0) grids.push_back({ranks / (t * z * y), y, z, t});
  return grids;
}

bool splits_evenly(int extent, int parts) { return extent % (2 * std::int64_t{parts}) == 0; }

// From the least surface to the most.
std::vector<Extents> grids_for(const Extents& global, int ranks) {
  std::vector<Extents> grids = all_grids(ranks);
  std::erase_if(grids, [&](const Extents& grid) { return !std::ranges::equal(global, grid, splits_evenly); });
  std::ranges::stable_sort(grids, {}, [&](const Extents& grid) {
    std::int64_t surface = 0;
    for (int mu = 0; mu < 4; mu++)
      if (grid[mu] > 1) surface += volume_of(global) / ranks / (global[mu] / grid[mu]);
    return surface;
  });
  return grids;
}

std::string list_of(const std::vector<Extents>& grids) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(grids.size(), most_suggestions); i++) names.push_back(to_string(grids[i]));
  return fmt::format("{}{}", fmt::join(names, ", "), grids.size() > names.size() ? ", ..." : "");
}

std::string count_of_ranks(std::int64_t ranks) { return fmt::format("{} rank{}", ranks, ranks == 1 ? "" : "s"); }

// What to do instead, for a lattice whose own extents are even.
std::string advice(const Extents& global, int ranks) {
  if (const auto grids = grids_for(global, ranks); !grids.empty())
    return fmt::format("on {} choose one of {}", count_of_ranks(ranks), list_of(grids));
  // A number of ranks works if and only if it divides the number of 2^4 blocks.
  const std::int64_t blocks = volume_of(global) / 16;
  std::vector<int> counts;
  for (int n = 1; n <= std::max(4 * ranks, 16); n++)
    if (blocks % n == 0) counts.push_back(n);
  if (counts.size() > most_suggestions) counts.erase(counts.begin(), counts.end() - most_suggestions);
  return fmt::format("no grid of {} gives even local extents; rank counts that work include {}", count_of_ranks(ranks),
                     fmt::join(counts, ", "));
}

} // namespace

void check_grid(const Extents& grid, int ranks) {
  for (int mu = 0; mu < 4; mu++)
    require(grid[mu] >= 1 && grid[mu] <= max_extent, "rank grid {}: the {} extent {} is not between 1 and {}",
            to_string(grid), axis_name(mu), grid[mu], max_extent);
  if (volume_of(grid) != ranks)
    fail("rank grid {} needs {}, but the job has {}; launch it with mpirun -n {}, or choose one of {}", to_string(grid),
         count_of_ranks(volume_of(grid)), ranks, volume_of(grid), list_of(all_grids(ranks)));
}

Extents local_extents(const Extents& global, const Extents& grid) {
  check_extents(global, "lattice");
  Extents local{};
  for (int mu = 0; mu < 4; mu++) {
    local[mu] = global[mu] / grid[mu];
    if (splits_evenly(global[mu], grid[mu])) continue;
    const std::string fault =
        global[mu] % grid[mu] == 0
            ? fmt::format("the local {} extent {} is odd", axis_name(mu), local[mu])
            : fmt::format("{} does not divide the {} extent {}", grid[mu], axis_name(mu), global[mu]);
    fail("lattice {} on rank grid {}: {}; {}", to_string(global), to_string(grid), fault,
         advice(global, static_cast<int>(volume_of(grid))));
  }
  require(volume_of(local) <= max_local_volume,
          "lattice {} on rank grid {} has {} sites on a rank, and the limit is {}; use more ranks", to_string(global),
          to_string(grid), volume_of(local), max_local_volume);
  return local;
}

Extents choose_grid_for_reach(const Extents& global, int ranks, int reach) {
  check_extents(global, "lattice");
  require(ranks >= 1, "a lattice cannot be split over {} ranks", ranks);
  const auto grids = grids_for(global, ranks);
  if (grids.empty()) fail("lattice {}: {}", to_string(global), advice(global, ranks));
  const auto roomy = std::ranges::find_if(grids, [&](const Extents& grid) {
    return std::ranges::equal(global, grid,
                              [&](int extent, int parts) { return parts == 1 || extent / parts >= reach; });
  });
  return roomy != grids.end() ? *roomy : grids.front();
}

Extents choose_grid(const Extents& global, int ranks) { return choose_grid_for_reach(global, ranks, 1); }

} // namespace quiver
