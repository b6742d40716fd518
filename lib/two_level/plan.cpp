#include "two_level/plan.hpp"

#include "eigen/chebyshev.hpp"
#include "eigen/plan.hpp"
#include "eigen/subspace.hpp"
#include "runtime/context.hpp"
#include "solvers/batches.hpp"
#include "solvers/iteration_time.hpp"

namespace quiver::two_level {
namespace {

// Of the device's room. The rest is for batches of sources.
constexpr double share_of_memory = 0.7;
// An inner product or an update, for one pair of vectors among many, over an application of the matrix.
constexpr double pair_time = 0.01;
// In vectors of half precision: the block in both precisions, its image, the recurrence, and what lies between hops.
constexpr int work_vectors = 10 * eig::rough_block;

double search_bytes(const Field& like, const eig::RoughPlan& plan) {
  const double basis = plan.most_blocks * eig::rough_block;
  return (basis + std::max<double>(work_vectors, 2 * basis / eig::rotation_parts)) *
         static_cast<double>(like.vector_bytes());
}

double search_time(const Field& like, const eig::RoughPlan& plan, double basis) {
  constexpr double dense_time = 5; // on the host, over the cube of the size
  constexpr double launches = 1e4; // around the applications
  const double applications = plan.degree() * (basis + eig::rough_block * (plan.lead - 1));
  return launches * launch_time(like.context()) +
         application_time(like) * (applications + 2 * pair_time * basis * basis) + dense_time * std::pow(basis, 3);
}

Plan with_modes(const Field& like, const eig::ModeCount& count, double modes) {
  const eig::RoughPlan vectors = plan_to_find(count, modes, static_cast<double>(eig::numbers_in(like)));
  const double folds_in_cycle = std::acosh(1 / fall_with_modes);
  const double steps = folds_in_cycle / eig::rise_per_degree({0.9 * vectors.damped.lower, vectors.damped.upper}, 0);
  constexpr double around_a_cycle = 6;
  const double cycle = 1.15 * (steps + around_a_cycle + 2 * pair_time * modes);
  return {vectors,
          {},
          search_time(like, vectors, eig::expected_basis(modes)),
          application_time(like) * cycle / folds_in_cycle,
          search_bytes(like, vectors)};
}

Plan with_blocks(const Field& like, const eig::ModeCount& count, const Request& request) {
  const Lattice& lattice = like.lattice();
  const BlockPlan blocks = blocks_for(lattice, request);
  const int chiralities = like.shape().cell == 12 ? 2 : 1;
  const auto dimension = static_cast<double>(eig::numbers_in(like));
  const auto piece =
      static_cast<int>(volume_of(blocks.block) / 2 * like.shape().cells * like.shape().cell / chiralities);
  const int colours = std::min(96 / chiralities, mg::round_up(std::max(piece / 8, 1), mg::tile));
  // The cut is the same on any volume.
  const double sites = static_cast<double>(volume_of(lattice.global()));
  eig::RoughPlan vectors = plan_to_find(count, std::max(1.0 * colours, sites / 3000), dimension);
  vectors.kept = colours;
  vectors.lead = 3;
  vectors.most_blocks = std::min(colours / eig::rough_block + 4, static_cast<int>(dimension / eig::rough_block));

  Extents coarse = lattice.global();
  for (int mu = 0; mu < 4; mu++) coarse[mu] /= blocks.block[mu];
  const int numbers = chiralities * colours;
  const double matrices = 4.0 * WideOperator::legs_for(coarse, request.hops) * numbers * numbers * lattice.volume() /
                          static_cast<double>(volume_of(blocks.block));
  const double columns = static_cast<double>(colours * like.vector_bytes());
  const double probing = 2.0 * numbers * WideOperator::colours_for(coarse);
  // With the coarse level's share. The large blocks of a long reach hold the low modes less well.
  const double applications_in_fold = request.reach > 1 ? 300 : 100;
  return {vectors, blocks,
          search_time(like, vectors, vectors.most_blocks * eig::rough_block) + probing * application_time(like),
          applications_in_fold * application_time(like), std::max(search_bytes(like, vectors), 4 * columns + matrices)};
}

} // namespace

double application_time(const Field& like) {
  return iteration_time(like, {like.format()}, eig::rough_block, Sums::stay_on_device) / eig::rough_block;
}

// On a ring of three blocks or fewer, all touch one another.
BlockPlan blocks_for(const Lattice& lattice, const Request& request) {
  const int least = std::max(4, request.hops * request.reach);
  BlockPlan plan{{}, request.hops, request.parity};
  for (int mu = 0; mu < 4; mu++) {
    const int local = lattice.local()[mu];
    int& block = plan.block[mu];
    for (block = std::min(least, local); local % block != 0;) block++;
    if (block < request.hops * request.reach && lattice.global()[mu] > 3 * block)
      throw Unfit(fmt::format("multigrid for these quarks needs {} sites along {} on each rank, and there are {}; "
                              "split the lattice otherwise, or use low modes",
                              request.hops * request.reach, axis_name(mu), local));
  }
  return plan;
}

Plan plan_for(const LinearOperator& matrix, const Field& like, const Request& request, double folds) {
  constexpr double fewest_modes = 24;
  constexpr double most_modes = 1500;
  const auto dimension = static_cast<double>(eig::numbers_in(like));
  const double sites = static_cast<double>(volume_of(like.lattice().global()));
  const double room = share_of_memory * room_on_all_ranks(like);
  const eig::ModeCount count(matrix, like, std::clamp(sites / 4000, fewest_modes, most_modes / 2), dimension);

  std::vector<Plan> plans;
  if (request.kind != Kind::blocks)
    for (int step = 0;; step++) {
      const double modes = std::min(fewest_modes, dimension / 8) * std::pow(1.15, step);
      if (modes > std::min(most_modes, dimension / 8)) break;
      plans.push_back(with_modes(like, count, modes));
    }
  try {
    if (request.kind != Kind::modes) plans.push_back(with_blocks(like, count, request));
  } catch (const Unfit&) {
    if (plans.empty()) throw;
  }
  const double least_bytes = std::ranges::min(plans, {}, &Plan::bytes).bytes;
  std::erase_if(plans, [&](const Plan& plan) { return plan.bytes > room; });
  if (plans.empty())
    throw Unfit(fmt::format("the smallest set-up needs {:.3g} GB on each rank, and {:.3g} are left for it; use more "
                            "ranks or a larger device",
                            1e-9 * least_bytes, 1e-9 * std::max(room, 0.0)));
  return std::ranges::min(plans, {}, [&](const Plan& plan) { return plan.set_up_time + folds * plan.fold_time; });
}

} // namespace quiver::two_level
