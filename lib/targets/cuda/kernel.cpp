#include "targets/kernel.hpp"

#include "targets/cuda/check.hpp"
#include "targets/cuda/compile.hpp"
#include "targets/cuda/enqueue.hpp"
#include "targets/step.hpp"

#include <algorithm>

namespace quiver {

namespace {

constexpr int finishing_warps = 4;

// A kernel of its own. If the last block of a reduction did this, every block would have to wait for its stores.
__global__ void round_sums(const __grid_constant__ SumTarget target, double* results) {
  cuda::follow_last_kernel();
  const int v = blockIdx.x * finishing_warps + threadIdx.x / warp_size;
  if (v >= target.values) return;
  const double value = cuda::take_sum(target.limbs, target.replicas, v);
  if (threadIdx.x % warp_size == 0) results[v] = value;
}

struct ExportedLimbs {
  double* occupied;
  std::int64_t* limbs;
};

__global__ void copy_limbs(const __grid_constant__ SumTarget target, const ExportedLimbs to) {
  cuda::follow_last_kernel();
  const int v = blockIdx.x * finishing_warps + threadIdx.x / warp_size;
  if (v >= target.values) return;
  const int lane = threadIdx.x % warp_size;
  const longlong2 pair = cuda::take_limbs(target.limbs, target.replicas, v);
  unsigned long long occupied = ((pair.x != 0 ? 1ULL : 0) | (pair.y != 0 ? 2ULL : 0)) << (2 * lane);
  if (occupied != 0) reinterpret_cast<longlong2*>(to.limbs + std::size_t(v) * limbs_per_sum)[lane] = pair;
#pragma unroll
  for (int step = warp_size / 2; step > 0; step /= 2) occupied |= __shfl_xor_sync(~0U, occupied, step);
  __threadfence_system();
  __syncwarp();
  if (lane == 0) to.occupied[v] = __longlong_as_double(static_cast<long long>(occupied));
}

struct MovedLimbs {
  SumTarget to, from;
  int per_row;
};

__global__ void add_limbs(const __grid_constant__ MovedLimbs args) {
  cuda::follow_last_kernel();
  const int v = blockIdx.x;
  const int row = v / args.per_row / (args.from.values / args.to.values);
  const longlong2 pair = cuda::take_limbs(args.from.limbs, args.from.replicas, v);
  const int lane = threadIdx.x;
  cuda::add_term(args.to, row * args.per_row + v % args.per_row, {2 * lane, pair.x});
  cuda::add_term(args.to, row * args.per_row + v % args.per_row, {2 * lane + 1, pair.y});
}

__global__ void spin(const long long cycles) {
  cuda::follow_last_kernel();
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

// Whether the code that this device runs has follow_last_kernel. A newer device may run what was compiled for an older.
bool kernels_wait(const Device& device) {
  thread_local std::pair<std::string, bool> known;
  if (known.first != device.info().id) {
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, round_sums), "loading a kernel");
    known = {device.info().id, attributes.ptxVersion >= 90};
  }
  return known.second;
}

// A graph can hold an early launch from CUDA 12.3 on.
bool may_start_early(const Device& device, cudaStream_t stream) {
  static const bool in_graphs = [] {
    int driver = 0;
    check_cuda(cudaDriverGetVersion(&driver), "asking for the driver's version");
    return std::min(driver, CUDART_VERSION) >= 12030;
  }();
  cudaStreamCaptureStatus recording = cudaStreamCaptureStatusNone;
  if (!in_graphs) check_cuda(cudaStreamIsCapturing(stream, &recording), "asking about a graph");
  return recording == cudaStreamCaptureStatusNone && kernels_wait(device);
}

// Returns what a block needs. A team kernel has to ask for more than 48 KiB. It also says how much all its blocks on a
// multiprocessor need, since the driver would set aside more, at the expense of L1.
int allow_shared_bytes(const CompiledKernel& kernel, const LaunchParam& param) {
  const Team& team = kernel.team;
  if (team.parts == 0) return param.shared_bytes;
  constexpr int drivers_bytes = 1024; // in each block
  int device = 0;
  int most = 0;
  check_cuda(cudaGetDevice(&device), "asking for the device");
  check_cuda(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device),
             "asking for the size of shared memory");
  const int needed = std::min(most, team.warps / param.block_rows * (team.shared_bytes + drivers_bytes));
  for (const auto& [what, value] : {std::pair{cudaFuncAttributeMaxDynamicSharedMemorySize, team.shared_bytes},
                                    {cudaFuncAttributePreferredSharedMemoryCarveout, (100 * needed + most - 1) / most}})
    check_cuda(cudaFuncSetAttribute(kernel.entry, what, value), "asking for shared memory");
  return team.shared_bytes;
}

} // namespace

void cuda::enqueue(Device& device, Stream stream, const void* entry, dim3 grid, dim3 block, int shared_bytes,
                   const void* args, const void* more_args) {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const auto queue = static_cast<cudaStream_t>(device.native(stream));
  const cudaLaunchConfig_t config{grid,  block,  static_cast<std::size_t>(shared_bytes),
                                  queue, &early, may_start_early(device, queue) ? 1U : 0U};
  void* arguments[] = {const_cast<void*>(args), const_cast<void*>(more_args)};
  check_cuda(cudaLaunchKernelExC(&config, entry, arguments), "launching a kernel");
}

void start_kernel(Device& device, Stream stream, const CompiledKernel& kernel, const void* args,
                  const LaunchRange& range, const LaunchParam& param) {
  constexpr int most_blocks = 65535;
  const int covering = std::max(1, (range.threads() + param.block_items - 1) / param.block_items);
  const int blocks =
      kernel.strides ? std::min({covering, param.grid > 0 ? param.grid : covering, most_blocks}) : covering;
  const int layers = (blocks + most_blocks - 1) / most_blocks;
  const dim3 grid(kernel.team.parts > 0 ? range.range.rows
                                        : (range.range.rows + param.block_rows - 1) / param.block_rows,
                  (blocks + layers - 1) / layers, layers);
  const dim3 block(param.block_items, param.block_rows);
  // A kernel that starts where the last one ended finds the fields that they share still in cache.
  thread_local bool backward = false;

  LaunchRange directed = range;
  directed.backward = backward = !backward;

  cuda::enqueue(device, stream, kernel.entry, grid, block, allow_shared_bytes(kernel, param), args, &directed);
}

void hold_for_launches(Device& device, int launches) {
  constexpr long long cycles_for_each = 16000; // 8 to 12 microseconds
  const long long cycles = launches * cycles_for_each;
  cuda::enqueue(device, Stream::compute, reinterpret_cast<const void*>(&spin), 1, 1, 0, &cycles);
}

void finish_sums(Device& device, const SumTarget& sums, double* results) {
  cuda::enqueue(device, Stream::compute, reinterpret_cast<const void*>(&round_sums),
                (sums.values + finishing_warps - 1) / finishing_warps, finishing_warps * warp_size, 0, &sums, &results);
}

void export_limbs(Device& device, const SumTarget& sums, double* occupied, std::int64_t* limbs) {
  const ExportedLimbs to{occupied, limbs};
  cuda::enqueue(device, Stream::compute, reinterpret_cast<const void*>(&copy_limbs),
                (sums.values + finishing_warps - 1) / finishing_warps, finishing_warps * warp_size, 0, &sums, &to);
}

void move_limbs(Device& device, const SumTarget& to, const SumTarget& from, int per_row) {
  const MovedLimbs args{to, from, per_row};
  cuda::enqueue(device, Stream::compute, reinterpret_cast<const void*>(&add_limbs), from.values, warp_size, 0, &args);
}

void start_step(Device& device, const void* entry, const StepArgs& args, int rows) {
  cuda::enqueue(device, Stream::compute, entry, rows, step_reductions * sums_per_reduction * warp_size, 0, &args);
}

int resident_blocks(const CompiledKernel& kernel, const LaunchParam& param) {
  if (kernel.team.parts > 0 && param.shared_bytes > 0) return 0; // its own shared memory limits it already
  const int shared_bytes = allow_shared_bytes(kernel, param);
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel.entry), "loading a kernel");
  const int threads = param.block_items * param.block_rows;
  if (threads > attributes.maxThreadsPerBlock || shared_bytes > attributes.maxDynamicSharedSizeBytes) return 0;
  int blocks = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.entry, threads, shared_bytes),
             "asking for a kernel's occupancy");
  return blocks;
}

} // namespace quiver
