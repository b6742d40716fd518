#include "targets/host/kernel.hpp"

#include "targets/exact_sum.hpp"

#include <omp.h>

#include <algorithm>

namespace quiver {
namespace {

std::int64_t* limbs_of(const SumTarget& target, std::size_t value, int replica) {
  return target.limbs + (value * target.replicas + replica) * limbs_per_sum;
}

void finish_sums(const SumTarget& target) {
  for (int v = 0; v < target.values; v++) {
    double total = 0;
    for (int limb = 0; limb < limbs_per_sum; limb++) {
      std::int64_t amount = 0;
      for (int r = 0; r < target.replicas; r++) amount += limbs_of(target, v, r)[limb];
      total += limb_value(limb, amount);
    }
    std::fill_n(limbs_of(target, v, 0), target.replicas * limbs_per_sum, 0);
    target.on_device[v] = target.on_host[v] = total;
  }
}

} // namespace

void host::add_to_limbs(const SumTarget& target, std::span<const double> sums, int row) {
  const int replica = omp_get_thread_num() & (target.replicas - 1);
  for (std::size_t v = 0; v < sums.size(); v++)
    for (int part = 0; part < 3; part++)
      if (const LimbTerm term = limb_term(sums[v], part); term.amount != 0)
        std::atomic_ref(limbs_of(target, row * sums.size() + v, replica)[term.limb])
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
  if (range.sums.limbs != nullptr && range.sums.finish) finish_sums(range.sums);
}

int resident_blocks(const CompiledKernel& /*kernel*/, const LaunchParam& /*param*/) { return 1; }

} // namespace quiver
