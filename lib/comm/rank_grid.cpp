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

// Empty if there is none.
std::string fault_in_split(const Extents& global, const Extents& grid, int reach) {
  for (int mu = 0; mu < 4; mu++) {
    const int local = global[mu] / grid[mu];
    if (global[mu] % grid[mu] != 0)
      return fmt::format("{} does not divide the {} extent {}", grid[mu], axis_name(mu), global[mu]);
    if (local % 2 != 0) return fmt::format("the local {} extent {} is odd", axis_name(mu), local);
    if (grid[mu] > 1 && local < reach)
      return fmt::format("the local {} extent is {}, but this operator reaches {} sites into a neighbouring rank",
                         axis_name(mu), local, reach);
  }
  return {};
}

// From the least surface to the most.
std::vector<Extents> grids_for(const Extents& global, int ranks, int reach) {
  std::vector<Extents> grids = all_grids(ranks);
  std::erase_if(grids, [&](const Extents& grid) { return !fault_in_split(global, grid, reach).empty(); });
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
std::string advice(const Extents& global, int ranks, int reach) {
  if (const auto grids = grids_for(global, ranks, reach); !grids.empty())
    return fmt::format("on {} choose one of {}", count_of_ranks(ranks), list_of(grids));
  const std::int64_t blocks = volume_of(global) / 16; // of 2^4 sites, of which a rank holds whole ones
  std::vector<int> counts;
  for (int n = std::max(4 * ranks, 16); n >= 1 && counts.size() < most_suggestions; n--)
    if (blocks % n == 0 && !grids_for(global, n, reach).empty()) counts.insert(counts.begin(), n);
  return fmt::format("no grid of {} gives even local extents{}; rank counts that work include {}",
                     count_of_ranks(ranks), reach > 2 ? fmt::format(" of more than {} where split", reach - 1) : "",
                     fmt::join(counts, ", "));
}

void check_range(const Extents& grid) {
  for (int mu = 0; mu < 4; mu++)
    require(grid[mu] >= 1 && grid[mu] <= max_extent, "rank grid {}: the {} extent {} is not between 1 and {}",
            to_string(grid), axis_name(mu), grid[mu], max_extent);
}

std::string mismatch(const Extents& grid, int ranks) {
  return fmt::format("rank grid {} needs {}, but the job has {}", to_string(grid), count_of_ranks(volume_of(grid)),
                     ranks);
}

} // namespace

void check_grid(const Extents& grid, int ranks) {
  check_range(grid);
  if (volume_of(grid) != ranks)
    fail("{}; launch it with mpirun -n {}, or choose one of {}", mismatch(grid, ranks), volume_of(grid),
         list_of(all_grids(ranks)));
}

void check_grid_for(const Extents& global, const Extents& grid, int ranks, int reach) {
  check_extents(global, "lattice");
  check_range(grid);
  const std::string fault = fault_in_split(global, grid, reach);
  if (volume_of(grid) != ranks)
    fail("{}; {}{}", mismatch(grid, ranks),
         fault.empty() ? fmt::format("launch it with mpirun -n {}. Otherwise, ", volume_of(grid)) : "",
         advice(global, ranks, reach));
  if (!fault.empty())
    fail("lattice {} on rank grid {}: {}; {}", to_string(global), to_string(grid), fault, advice(global, ranks, reach));
}

Extents local_extents(const Extents& global, const Extents& grid) {
  check_grid_for(global, grid, static_cast<int>(volume_of(grid)), 1);
  Extents local{};
  for (int mu = 0; mu < 4; mu++) local[mu] = global[mu] / grid[mu];
  require(volume_of(local) <= max_local_volume,
          "lattice {} on rank grid {} has {} sites on a rank, and the limit is {}; use more ranks", to_string(global),
          to_string(grid), volume_of(local), max_local_volume);
  return local;
}

Extents choose_grid_for_reach(const Extents& global, int ranks, int reach) {
  check_extents(global, "lattice");
  require(ranks >= 1, "a lattice cannot be split over {} ranks", ranks);
  const auto grids = grids_for(global, ranks, reach);
  if (grids.empty()) fail("lattice {}: {}", to_string(global), advice(global, ranks, reach));
  return grids.front();
}

Extents choose_grid(const Extents& global, int ranks) { return choose_grid_for_reach(global, ranks, 1); }

} // namespace quiver
