#include "targets/kernel.hpp"

#include "targets/cuda/check.hpp"

#include <algorithm>

namespace quiver {

void start_kernel(Device& device, Stream stream, const CompiledKernel& kernel, const void* args,
                  const LaunchRange& range, const LaunchParam& param) {
  constexpr int most_blocks = 65535;
  const int covering = std::max(1, (range.threads() + param.block_items - 1) / param.block_items);
  const dim3 grid((range.range.rows + param.block_rows - 1) / param.block_rows,
                  std::min({covering, param.grid > 0 ? param.grid : covering, most_blocks}));
  const dim3 block(param.block_items, param.block_rows);
  void* arguments[] = {const_cast<void*>(args), const_cast<LaunchRange*>(&range)};
  check_cuda(cudaLaunchKernel(kernel.entry, grid, block, arguments, param.shared_bytes,
                              static_cast<cudaStream_t>(device.native(stream))),
             "launching a kernel");
}

int resident_blocks(const CompiledKernel& kernel, const LaunchParam& param) {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel.entry), "loading a kernel");
  const int threads = param.block_items * param.block_rows;
  if (threads > attributes.maxThreadsPerBlock || param.shared_bytes > attributes.maxDynamicSharedSizeBytes) return 0;
  int blocks = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.entry, threads, param.shared_bytes),
             "asking for a kernel's occupancy");
  return blocks;
}

} // namespace quiver
