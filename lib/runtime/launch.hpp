// Every kernel is launched from here, through the tuner.
#pragma once

#include "targets/kernel.hpp"
#include "tune/tunable.hpp"

#include <functional>
#include <span>
#include <vector>

namespace quiver {

class Context;

struct Launch {
  TuneKey key;
  Range range;
  Work work;
  // Memory that the kernel both reads and writes.
  std::vector<std::span<std::byte>> overwritten = {};
  // For a kernel that runs only a few times in a job.
  bool rare = false;
  // Rows that read the same data gain from sharing a block.
  bool rows_share_data = false;
  // A kernel's sums are dropped unless this comes from Reduction::target.
  SumTarget sums = {};
  // If the sites can be run in several orders: their number, and what sets one in the kernel's arguments.
  int orders = 1;
  std::function<void(int)> set_order = {};
  // If not 0, the tuner tries no block of more items.
  int most_block_items = 0;
};

// Adds the memory in which sums accumulate, which every Tunable that takes sums overwrites.
std::vector<std::span<std::byte>> with_limbs(std::vector<std::span<std::byte>> spans, const SumTarget& sums);

// A batch's size in a tuning key. Sizes share their settings in groups, since a batch shrinks as its solves finish.
std::string rows_key(int rows);

// The variants compute the same bits; the tuner picks one, and the first serves without tuning.
void launch_variants(Context& context, const Launch& what, std::span<const CompiledKernel> variants, const void* args);

template <class Args> void launch(Context& context, const Launch& what, const Kernel<Args>& kernel, const Args& args) {
  launch_variants(context, what, {static_cast<const CompiledKernel*>(&kernel), 1}, &args);
}

template <class Args>
void launch(Context& context, const Launch& what, const std::vector<Kernel<Args>>& variants, const Args& args) {
  launch_variants(context, what, std::vector<CompiledKernel>(variants.begin(), variants.end()), &args);
}

// Launches a kernel and returns its sums over all ranks, row by row. Collective.
std::vector<double> reduce_erased(Context& context, Launch what, const CompiledKernel& kernel, const void* args);

template <class Args>
std::vector<double> reduce(Context& context, Launch what, const Kernel<Args>& kernel, const Args& args) {
  return reduce_erased(context, std::move(what), kernel, &args);
}

} // namespace quiver
