// Turns a step (targets/step.hpp) into a CUDA kernel, with a block for each row and a warp for each sum.
#pragma once

#include "targets/cuda/compile.hpp"
#include "targets/step.hpp"

namespace quiver {

namespace cuda {

template <class K> __global__ void step(const __grid_constant__ StepArgs args) {
  __shared__ StepSums sums;
  follow_last_kernel();
  auto* states = reinterpret_cast<typename K::State*>(args.states) + args.sources[blockIdx.x] * args.members;
  const int warp = threadIdx.x / warp_size;
  const PendingSums& in = args.pending[warp / sums_per_reduction];
  if (const int which = warp % sums_per_reduction; which < in.per_row) {
    const int value = blockIdx.x * in.per_row + which;
    const double sum = in.limbs != nullptr ? take_sum(in.limbs, in.replicas, value) : in.numbers[value];
    if (threadIdx.x % warp_size == 0 && which >= in.skipped) sums[warp / sums_per_reduction][which - in.skipped] = sum;
  }
  __syncthreads();
  for (int m = threadIdx.x; m < args.members; m += blockDim.x) K::run(states[m], sums, args.position);
}

} // namespace cuda

template <class K> const void* compile_step() { return reinterpret_cast<const void*>(&cuda::step<K>); }

} // namespace quiver
