#include "targets/host/kernel.hpp"

#include "targets/host/limbs.hpp"
#include "targets/step.hpp"

#include <omp.h>

#include <algorithm>

namespace quiver {
namespace {

double take_sum(std::int64_t* limbs, int replicas, std::ptrdiff_t value) {
  double total = 0;
  host::take_limbs(limbs, replicas, value, [&](int limb, std::int64_t amount) { total += limb_value(limb, amount); });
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
}

void hold_for_launches(Device& /*device*/, int /*launches*/) {} // a launch returns when its work is done

void finish_sums(Device& /*device*/, const SumTarget& sums, double* results) {
  for (int v = 0; v < sums.values; v++) results[v] = take_sum(sums.limbs, sums.replicas, v);
}

void export_limbs(Device& /*device*/, const SumTarget& sums, double* occupied, std::int64_t* limbs) {
  for (std::ptrdiff_t v = 0; v < sums.values; v++) {
    std::uint64_t bits = 0;
    host::take_limbs(sums.limbs, sums.replicas, v, [&](int limb, std::int64_t amount) {
      limbs[v * limbs_per_sum + limb] = amount;
      bits |= std::uint64_t{1} << limb;
    });
    occupied[v] = std::bit_cast<double>(bits);
  }
}

void move_limbs(Device& /*device*/, const SumTarget& to, const SumTarget& from, int per_row) {
  for (int v = 0; v < from.values; v++) {
    const std::ptrdiff_t value = v / per_row / (from.values / to.values) * per_row + v % per_row;
    host::take_limbs(from.limbs, from.replicas, v, [&](int limb, std::int64_t amount) {
      to.limbs[value * to.replicas * limbs_per_sum + limb] += amount;
    });
  }
}

void start_step(Device& /*device*/, const void* entry, const StepArgs& args, int rows) {
  const auto run = reinterpret_cast<void (*)(const StepArgs&, const StepSums&, int)>(const_cast<void*>(entry));
  for (int row = 0; row < rows; row++) {
    StepSums sums{};
    for (int i = 0; i < step_reductions; i++)
      for (int which = 0; which < args.pending[i].per_row; which++) {
        const PendingSums& in = args.pending[i];
        const int value = row * in.per_row + which;
        const double sum = in.limbs != nullptr ? take_sum(in.limbs, in.replicas, value) : in.numbers[value];
        if (which >= in.skipped) sums[i][which - in.skipped] = sum;
      }
    run(args, sums, row);
  }
}

int resident_blocks(const CompiledKernel& /*kernel*/, const LaunchParam& /*param*/) { return 1; }

} // namespace quiver
