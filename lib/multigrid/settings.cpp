#include "multigrid/settings.hpp"

#include "core/error.hpp"
#include "fields/cell.hpp"
#include "multigrid/transfer.hpp"
#include "runtime/context.hpp"

#include <fmt/ranges.h>

namespace quiver::mg {
namespace {

// The site matrices that deflation needs for the adjoint operator, and while it makes that.
constexpr int matrices_for_adjoint = 16;

template <class T> void choose(T& value, T usual) {
  if (value == automatic) value = usual;
}

std::vector<int> divisors(int extent) {
  std::vector<int> found;
  for (int n = 1; n <= extent; n++)
    if (extent % n == 0) found.push_back(n);
  return found;
}

// The divisor nearest to `ideal`. An odd quotient counts against it, since it costs the even-odd form.
int usual_block(int extent, int ideal) {
  return std::ranges::min(divisors(extent), {}, [&](int n) {
    return std::abs(std::log2(static_cast<double>(n) / ideal)) + (extent / n % 2 == 0 || extent == n ? 0 : 0.5);
  });
}

// The finer of a stage's two levels.
struct Above {
  int level;
  Extents local;
  int chiral_numbers;
};

void complete_transfer(StageSettings& stage, const Above& above, int usual_vectors) {
  for (int mu = 0; mu < 4; mu++) {
    choose(stage.block[mu], usual_block(above.local[mu], above.level == 0 ? 4 : 2));
    require(stage.block[mu] > 0 && above.local[mu] % stage.block[mu] == 0,
            "multigrid level {}: block size {} does not divide the local {} extent {}; choose one of {}", above.level,
            stage.block[mu], axis_name(mu), above.local[mu], fmt::join(divisors(above.local[mu]), ", "));
  }
  const auto room =
      static_cast<int>(std::min<std::int64_t>(volume_of(stage.block) * above.chiral_numbers, 2 * most_vectors));
  choose(stage.vectors, std::clamp(room / 2, 1, usual_vectors));
  require(stage.vectors >= 1 && stage.vectors <= most_vectors, "multigrid level {}: {} vectors; choose from 1 to {}",
          above.level, stage.vectors, most_vectors);
  require(stage.vectors <= room,
          "multigrid level {}: a {} block has room for {} vectors, not {}; choose larger blocks or fewer vectors",
          above.level, to_string(stage.block), room, stage.vectors);
}

void complete_cycle(StageSettings& stage, int level, bool is_last) {
  choose(stage.post_steps, level == 0 ? 8 : 4);
  choose(stage.tolerance, level == 0 ? 0.17 : 0.25);
  choose(stage.max_iterations, is_last ? 64 : 8);
  choose(stage.basis, 16);
  choose(stage.mu_factor, 1.0);
  for (const int steps : {stage.pre_steps, stage.post_steps})
    require(steps >= 0 && steps <= most_steps, "multigrid level {}: {} smoothing steps; choose from 0 to {}", level,
            steps, most_steps);
  require(stage.pre_steps + stage.post_steps > 0,
          "multigrid level {}: no smoothing steps, without which a cycle cannot converge", level);
  require(stage.omega > 0 && stage.omega < 2, "multigrid level {}: omega is {}; choose between 0 and 2", level,
          stage.omega);
  require(stage.tolerance >= 0 && stage.tolerance < 1,
          "multigrid level {}: the solver's tolerance is {}; choose from 0 to below 1", level + 1, stage.tolerance);
  require(stage.max_iterations >= 1, "multigrid level {}: the solver may make {} iterations; allow at least 1",
          level + 1, stage.max_iterations);
  require(stage.basis >= 1 && stage.basis <= most_steps,
          "multigrid level {}: a basis of {} vectors; choose from 1 to {}", level + 1, stage.basis, most_steps);
  require(stage.mu_factor >= 0 && stage.mu_factor <= most_mu_factor,
          "multigrid level {}: mu_factor is {}; choose from 0 to {}", level + 1, stage.mu_factor, most_mu_factor);
}

Sites coarsest_sites(const Settings& settings, const Lattice& lattice) {
  Sites sites(lattice.geometry());
  for (const StageSettings& stage : settings.stages) sites = sites.coarsened(stage.block);
  return sites;
}

// Lanczos needs room for several times the modes that it finds. They pay on a coarsest level that is small beside the
// lattice, where they are cheap to find and to keep.
void complete_deflation(Settings& settings, const Lattice& lattice, int chiralities) {
  constexpr std::int64_t usual_modes = 48;
  constexpr int least_coarsening = 256;
  const Sites sites = coarsest_sites(settings, lattice);
  const std::int64_t dimension = reduced_dimension(sites, chiralities * settings.stages.back().vectors);
  const std::int64_t most = std::min<std::int64_t>(dimension / 8, most_modes);
  const std::int64_t volume = volume_of(lattice.global());
  const bool pays = volume > small_lattice && volume >= least_coarsening * volume_of(sites.part.global);
  choose(settings.deflation, static_cast<int>(pays ? std::min(usual_modes, most) : 0));
  require(settings.deflation >= 0 && settings.deflation <= most,
          "multigrid level {}: {} vectors to deflate in a space of dimension {}; choose from 0 to {}",
          settings.stages.size(), settings.deflation, dimension, most);
}

Settings completed_with(Settings settings, const Lattice& lattice, SiteShape site, int usual_vectors) {
  // A level with no more sites than this is cheaper to solve than to coarsen.
  constexpr int few_sites = 1024;
  const int ranks = lattice.context().comm.size();
  std::vector<StageSettings>& stages = settings.stages;
  Above above{0, lattice.local(), site.chiral_numbers};
  for (bool is_last = false; !is_last;) {
    stages.resize(std::max<std::size_t>(stages.size(), above.level + 1));
    StageSettings& stage = stages[above.level];
    complete_transfer(stage, above, usual_vectors);
    for (int mu = 0; mu < 4; mu++) above.local[mu] /= stage.block[mu];
    const std::int64_t sites = volume_of(above.local);
    is_last = settings.levels == automatic ? above.level + 2 == most_levels || sites * ranks <= few_sites || sites < 16
                                           : above.level + 2 == settings.levels;
    complete_cycle(stage, above.level, is_last);
    above.chiral_numbers = stage.vectors;
    above.level++;
  }
  stages.resize(above.level);
  settings.levels = above.level + 1;
  complete_deflation(settings, lattice, site.chiralities);
  return settings;
}

} // namespace

double peak_bytes(const Settings& settings, const Extents& local, SiteShape site) {
  auto sites = static_cast<double>(volume_of(local));
  double numbers = site.numbers();
  double vector_bytes = sites * cell_bytes(settings.format, site.numbers());
  double held = 0;
  double scratch = 0;
  for (const StageSettings& stage : settings.stages) {
    const double columns = round_up(stage.vectors, tile);
    const double piece_bytes = sizeof(Number) * sites * numbers;
    sites /= static_cast<double>(volume_of(stage.block));
    numbers = site.chiralities * columns;
    const double matrix_bytes = 4 * sites * numbers * numbers;
    held += stage.vectors * vector_bytes + columns * piece_bytes / 2 + 10 * matrix_bytes;
    scratch = std::max({scratch, stage.vectors * piece_bytes + 4 * matrix_bytes,
                        usual_batch * (7 * vector_bytes + piece_bytes / 2) + 4 * matrix_bytes});
    vector_bytes = sizeof(Number) * sites * numbers;
  }
  if (settings.deflation > 0) {
    held += 3 * settings.deflation * vector_bytes; // the modes, and two sets made from them
    // Lanczos, and the adjoint hops
    scratch = std::max(scratch, (3 * settings.deflation + 256) * vector_bytes +
                                    matrices_for_adjoint * 4 * sites * numbers * numbers);
  }
  return held + scratch;
}

// Each rank reads the matrices of the other ranks' sites too, and saves two exchanges of halos in each application of
// the operator. The replica must also fit well within the tenth of the device that batches leave free.
bool replicates(const Settings& settings, const Lattice& lattice, SiteShape site) {
  constexpr double gpu_bytes_in_two_exchanges = 96e6;
  constexpr double host_bytes_in_two_exchanges = 256e3;
  constexpr double share_of_memory = 1.0 / 32;
  const Context& context = lattice.context();
  if (context.comm.size() == 1) return false;
  if (settings.replicated) return *settings.replicated;
  const Subvolume part = coarsest_sites(settings, lattice).part;
  const auto sites = static_cast<double>(volume_of(part.global));
  const double numbers = site.chiralities * round_up(settings.stages.back().vectors, tile);
  const double matrix_bytes = 4 * numbers * numbers;
  const double added = 8 * matrix_bytes * (sites - static_cast<double>(volume_of(part.local)));
  // The operator, two twisted ones and the scratch of Lanczos, as in peak_bytes.
  const double peak = sites * ((3 * 10 + matrices_for_adjoint) * matrix_bytes +
                               (6 * settings.deflation + 256) * numbers * sizeof(Number));
  const DeviceInfo& device = context.device.info();
  return context.comm.all(added <= (device.is_gpu ? gpu_bytes_in_two_exchanges : host_bytes_in_two_exchanges) &&
                          peak <= share_of_memory * static_cast<double>(device.memory));
}

// Vectors have one parity, unless a level has an odd extent.
double cycle_bytes(const Settings& settings, const Extents& local, SiteShape site) {
  constexpr int of_cycle = 6; // its result, the first smoothing, a residual, and three in the smoother
  constexpr int of_solve = 8; // the whole source and solution, and what the solver has beside its basis
  Extents extents = local;
  const double half_sites = static_cast<double>(volume_of(local)) / 2;
  double bytes =
      half_sites * (of_cycle * cell_bytes(settings.format, site.numbers()) + site.numbers() * sizeof(Number));
  for (const StageSettings& stage : settings.stages) {
    for (int mu = 0; mu < 4; mu++) extents[mu] /= stage.block[mu];
    const bool has_parities = std::ranges::all_of(extents, [](int extent) { return extent % 2 == 0; });
    const double sites = static_cast<double>(volume_of(extents)) / (has_parities ? 2 : 1);
    const int vectors = &stage == &settings.stages.back()
                            ? std::min(stage.basis, stage.max_iterations)
                            : of_cycle + 2 * (stage.krylov ? std::min(stage.max_iterations, longest_coarse_solve) : 0);
    bytes += (of_solve + vectors) * sites * sizeof(Number) * site.chiralities * round_up(stage.vectors, tile);
  }
  return bytes;
}

Settings completed(Settings asked, const Lattice& lattice, SiteShape site) {
  require(asked.levels == automatic || (asked.levels >= 2 && asked.levels <= most_levels),
          "multigrid: {} levels; choose from 2 to {}", asked.levels, most_levels);
  asked.format = std::min(asked.format, Format::f32);
  const Device& device = lattice.context().device;
  double negated = -static_cast<double>(device.info().memory); // ranks may have unequal shares
  lattice.context().comm.max({&negated, 1});
  const double memory = -negated;
  // The solves need room too.
  int vectors = volume_of(lattice.global()) <= small_lattice ? tile : 3 * tile;
  while (vectors > tile &&
         peak_bytes(completed_with(asked, lattice, site, vectors), lattice.local(), site) > memory / 2)
    vectors -= tile;
  Settings settings = completed_with(asked, lattice, site, vectors);

  const double left = memory - static_cast<double>(device.memory_use().live);
  const double needed = peak_bytes(settings, lattice.local(), site);
  if (lattice.context().comm.all(needed <= left)) return settings;
  Settings fewer = settings;
  int fitting = most_vectors;
  for (; fitting > 0; fitting--) {
    for (StageSettings& stage : fewer.stages) stage.vectors = std::min(stage.vectors, fitting);
    if (peak_bytes(fewer, lattice.local(), site) <= left) break;
  }
  throw OutOfMemory(fmt::format("multigrid needs {:.2f} GB of device memory, and {:.2f} GB of {:.2f} GB are left; use "
                                "{}larger blocks or more ranks",
                                1e-9 * needed, 1e-9 * left, 1e-9 * memory,
                                fitting > 0 ? fmt::format("at most {} vectors, ", fitting) : ""));
}

} // namespace quiver::mg
