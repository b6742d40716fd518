// Turns a kernel type into a CUDA kernel. blockIdx.x counts rows, so that all rows of an item run close together in
// time and find shared data in cache.
#pragma once

#include "targets/exact_sum.hpp"
#include "targets/kernel.hpp"

namespace quiver {

namespace cuda {

__device__ __forceinline__ double warp_sum(double value) {
#pragma unroll
  for (int step = warp_size / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

__device__ __forceinline__ void add_term(const SumTarget& target, int value, LimbTerm term) {
  const std::size_t place = std::size_t(value) * target.replicas + (blockIdx.y & (target.replicas - 1));
  if (term.amount != 0)
    atomicAdd(reinterpret_cast<unsigned long long*>(target.limbs) + place * limbs_per_sum + term.limb, term.amount);
}

template <int count>
__device__ __forceinline__ void add_to_limbs(const SumTarget& target, double (&sum)[count], int row) {
  const int lane = threadIdx.x % warp_size;

  // Three lanes serve each value, so one pass serves ten.
#pragma unroll
  for (int first = 0; first < count; first += 10) {
    double mine = 0;
#pragma unroll
    for (int v = first; v < first + 10 && v < count; v++) {
      const double total = warp_sum(sum[v]);
      if (lane / 3 == v - first) mine = total;
    }
    add_term(target, row * count + first + lane / 3, limb_term(mine, lane % 3));
  }
}

// The last block to get here turns the limbs into numbers, one warp for each, and clears them.
__device__ __forceinline__ void finish_sums(const SumTarget& target) {
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  const unsigned last_ticket = gridDim.x * gridDim.y - 1;
  bool is_last = false;
  __syncthreads();
  if (thread == 0) {
    unsigned ticket;
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(ticket)
                 : "l"(target.ticket), "r"(last_ticket)
                 : "memory");
    is_last = ticket == last_ticket;
  }
  if (!__syncthreads_or(is_last)) return;

  const int lane = thread % warp_size;
#pragma unroll 1
  for (int v = thread / warp_size; v < target.values; v += blockDim.x * blockDim.y / warp_size) {
    auto* pairs = reinterpret_cast<longlong2*>(target.limbs + std::size_t(v) * target.replicas * limbs_per_sum) + lane;
    longlong2 total{};
#pragma unroll 8
    for (int r = 0; r < target.replicas; r++) {
      const longlong2 pair = __ldcg(pairs + r * warp_size);
      total.x += pair.x, total.y += pair.y;
    }
#pragma unroll 1
    for (int r = 0; r < target.replicas; r++) pairs[r * warp_size] = {};
    const double value = warp_sum(limb_value(2 * lane, total.x) + limb_value(2 * lane + 1, total.y));
    if (lane == 0) target.on_device[v] = value, target.on_host[v] = value;
  }
}

template <class K>
__global__ void run(const __grid_constant__ typename K::Args args, const __grid_constant__ LaunchRange on) {
  constexpr int sums = sums_of<K>();
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  const int threads = row < on.range.rows
                          ? (longest_run_of<K>() > 1 ? on.threads() : (on.range.items + warp_size - 1) & -warp_size)
                          : 0;
#pragma unroll 1
  for (int thread = blockIdx.y * blockDim.x + threadIdx.x; thread < threads; thread += gridDim.y * blockDim.x) {
    if constexpr (sums == 0) {
      if (thread < on.range.items) K::run(args, thread, row);
    } else {
      double sum[sums] = {};
      if constexpr (longest_run_of<K>() > 1) {
        const int lane = thread % warp_size;
        const int first = (thread - lane) * on.run_length + lane;
        const int end = min(first + on.run_length * warp_size, on.range.items);
#pragma unroll 1
        for (int item = first; item < end; item += warp_size) K::run(sum, args, item, row);
      } else if (thread < on.range.items) {
        K::run(sum, args, thread, row);
      }
      if (on.sums.limbs != nullptr) add_to_limbs(on.sums, sum, row);
    }
  }
  if constexpr (sums > 0)
    if (on.sums.limbs != nullptr && on.sums.finish) finish_sums(on.sums);
}

} // namespace cuda

template <class K> Kernel<typename K::Args> compile() {
  static_assert(sizeof(typename K::Args) + sizeof(LaunchRange) <= 4096, "a launch carries 4 KiB of arguments");
  return {{reinterpret_cast<const void*>(&cuda::run<K>), sums_of<K>(), longest_run_of<K>()}};
}

} // namespace quiver
