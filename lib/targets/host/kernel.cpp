#include "targets/host/kernel.hpp"

#include "targets/exact_sum.hpp"
#include "targets/step.hpp"

#include <omp.h>

#include <algorithm>

namespace quiver {
namespace {

double take_sum(std::int64_t* limbs, int replicas, std::ptrdiff_t value) {
  std::int64_t* const first = limbs + value * replicas * limbs_per_sum;
  double total = 0;
  for (int limb = 0; limb < limbs_per_sum; limb++) {
    std::int64_t amount = 0;
    for (int r = 0; r < replicas; r++) amount += first[r * limbs_per_sum + limb];
    total += limb_value(limb, amount);
  }
  std::fill_n(first, replicas * limbs_per_sum, 0);
  return total;
}

} // namespace

void host::add_to_limbs(const SumTarget& target, std::span<const double> sums, int row) {
  const int replica = omp_get_thread_num() & (target.replicas - 1);
  for (std::size_t v = 0; v < sums.size(); v++)
    for (int part = 0; part < 3; part++)
      if (const LimbTerm term = limb_term(sums[v], part); term.amount != 0)
        std::atomic_ref(target.limbs[((row * sums.size() + v) * target.replicas + replica) * limbs_per_sum + term.limb])
            .fetch_add(term.amount, std::memory_order_relaxed);
}

void start_kernel(Device& /*device*/, Stream /*stream*/, const CompiledKernel& kernel, const void* args,
                  const LaunchRange& range, const LaunchParam& param) {
  const auto run =
      reinterpret_cast<void (*)(const void*, const SumTarget&, int, int, int)>(const_cast<void*>(kernel.entry));
  const int items = range.range.items;
  const int rows = range.range.rows;
  const int pieces = (items + param.block_items - 1) / param.block_items;
  const int groups = (rows + param.block_rows - 1) / param.block_rows;
  constexpr std::int64_t worth_threads = 1024;
#pragma omp parallel for collapse(2) schedule(static) if (std::int64_t{items} * rows >= worth_threads)
  for (int group = 0; group < groups; group++)
    for (int piece = 0; piece < pieces; piece++)
      for (int row = group * param.block_rows; row < std::min(rows, (group + 1) * param.block_rows); row++)
        run(args, range.sums, piece * param.block_items, std::min(items, (piece + 1) * param.block_items), row);
  if (const SumTarget& sums = range.sums; sums.limbs != nullptr && sums.finish)
    for (int v = 0; v < sums.values; v++) sums.on_device[v] = sums.on_host[v] = take_sum(sums.limbs, sums.replicas, v);
}

void start_step(Device& /*device*/, const void* entry, const StepArgs& args, int rows) {
  const auto run = reinterpret_cast<void (*)(const StepArgs&, const StepSums&, int)>(const_cast<void*>(entry));
  for (int row = 0; row < rows; row++) {
    StepSums sums{};
    for (int i = 0; i < step_reductions; i++)
      for (int which = 0; which < args.pending[i].per_row; which++) {
        const PendingSums& in = args.pending[i];
        const int value = row * in.per_row + which;
        sums[i][which] = in.limbs != nullptr ? take_sum(in.limbs, in.replicas, value) : in.numbers[value];
      }
    run(args, sums, row);
  }
}

int resident_blocks(const CompiledKernel& /*kernel*/, const LaunchParam& /*param*/) { return 1; }

} // namespace quiver
