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

// Halves the values that a lane holds: it keeps one half, and adds to it the same half of the lane `distance` away.
template <int held, int distance> __device__ __forceinline__ double fold(double* value, int lane) {
  if constexpr (distance == 0) {
    return value[0];
  } else if constexpr (held == 1) {
    value[0] += __shfl_xor_sync(~0U, value[0], distance);
    return fold<1, distance / 2>(value, lane);
  } else {
    const bool upper = (lane & distance) != 0;
#pragma unroll
    for (int i = 0; i < held / 2; i++) {
      const double low = value[i];
      const double high = value[i + held / 2];
      value[i] = (upper ? high : low) + __shfl_xor_sync(~0U, upper ? low : high, distance);
    }
    return fold<held / 2, distance / 2>(value, lane);
  }
}

// Up to eight values are summed in one pass, which leaves each total in four lanes or more. Three of those add it.
template <int count>
__device__ __forceinline__ void add_to_limbs(const SumTarget& target, double (&sum)[count], int row) {
  constexpr int held = count > 4 ? 8 : count > 2 ? 4 : count;
  constexpr int lanes = warp_size / held;
  const int lane = threadIdx.x % warp_size;
#pragma unroll
  for (int first = 0; first < count; first += held) {
    double value[held];
#pragma unroll
    for (int i = 0; i < held; i++) value[i] = first + i < count ? sum[first + i] : 0;
    const double total = fold<held, warp_size / 2>(value, lane);
    if (lane % lanes < 3) add_term(target, row * count + first + lane / lanes, limb_term(total, lane % lanes));
  }
}

// One warp takes a value's limbs, two in each lane, and clears them.
__device__ __forceinline__ longlong2 take_limbs(std::int64_t* limbs, int replicas, int value) {
  const int lane = threadIdx.x % warp_size;
  auto* pairs = reinterpret_cast<longlong2*>(limbs + std::size_t(value) * replicas * limbs_per_sum) + lane;
  longlong2 total{};
#pragma unroll 8
  for (int r = 0; r < replicas; r++) {
    const longlong2 pair = __ldcg(pairs + r * warp_size);
    total.x += pair.x, total.y += pair.y;
  }
#pragma unroll 1
  for (int r = 0; r < replicas; r++) pairs[r * warp_size] = {};
  return total;
}

__device__ __forceinline__ double take_sum(std::int64_t* limbs, int replicas, int value) {
  const int lane = threadIdx.x % warp_size;
  const longlong2 total = take_limbs(limbs, replicas, value);
  return warp_sum(limb_value(2 * lane, total.x) + limb_value(2 * lane + 1, total.y));
}

// Every kernel calls this before it touches memory. From sm_90 on a kernel is started while the one before it still
// runs, and waits here.
//
// Non-coherent loads count as reads of constants, so both the compiler and the assembler may move them above the wait.
// This returns a zero that neither can foresee, from a clock that is read after the wait. A kernel adds it to its item,
// on which the address of each such load depends. scripts/check-kernels looks at the machine code.
__device__ __forceinline__ int follow_last_kernel() {
#if __CUDA_ARCH__ >= 900
  int clock;
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents; mov.u32 %0, %%clock;"
               : "=r"(clock)
               :
               : "memory");
  return clock & (blockDim.z - 1); // no block has a third dimension
#else
  return 0;
#endif
}

template <class K>
__device__ __forceinline__ void take_turn(const typename K::Args& args, const LaunchRange& on, int thread, int row) {
  constexpr int sums = sums_of<K>();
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

template <class K> __device__ __forceinline__ void cover(const typename K::Args& args, const LaunchRange& on) {
  const int zero = follow_last_kernel();
  // A warp has one row. The shuffle tells the compiler so, which then keeps the row's pointers in uniform registers.
  const int row = blockIdx.x * blockDim.y + (strides<K>() ? threadIdx.y : __shfl_sync(~0U, threadIdx.y, 0));
  const int threads = row < on.range.rows
                          ? (longest_run_of<K>() > 1 ? on.threads() : (on.range.items + warp_size - 1) & -warp_size)
                          : 0;
  const auto thread_at = [&](int turn) { return on.backward ? (threads - 1 - turn) ^ (warp_size - 1) : turn; };
  if constexpr (strides<K>()) {
#pragma unroll 1
    for (int turn = zero + blockIdx.y * blockDim.x + threadIdx.x; turn < threads; turn += gridDim.y * blockDim.x)
      take_turn<K>(args, on, thread_at(turn), row);
  } else {
    const int turn = zero + (blockIdx.z * gridDim.y + blockIdx.y) * blockDim.x + threadIdx.x;
    if (turn < threads) take_turn<K>(args, on, thread_at(turn), row);
  }
}

template <class K>
__global__ void run(const __grid_constant__ typename K::Args args, const __grid_constant__ LaunchRange on) {
  cover<K>(args, on);
}

template <class K>
__global__ void __launch_bounds__(K::resident_warps* warp_size, 1)
    run_bounded(const __grid_constant__ typename K::Args args, const __grid_constant__ LaunchRange on) {
  cover<K>(args, on);
}

template <class K> const void* entry_of() {
  if constexpr (requires {
                  requires K::resident_warps >
                  0;
                })
    return reinterpret_cast<const void*>(&run_bounded<K>);
  else
    return reinterpret_cast<const void*>(&run<K>);
}

} // namespace cuda

template <class K> Kernel<typename K::Args> compile() {
  static_assert(sizeof(typename K::Args) + sizeof(LaunchRange) <= 4096, "a launch carries 4 KiB of arguments");
  return {{cuda::entry_of<K>(), sums_of<K>(), longest_run_of<K>(), strides<K>()}};
}

} // namespace quiver
