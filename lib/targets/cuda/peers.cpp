#include "targets/peers.hpp"

#include "targets/cuda/compile.hpp"
#include "targets/cuda/enqueue.hpp"
#include "targets/digits.hpp"

#include <cuda/atomic>
#include <cuda/std/chrono>

namespace quiver {
namespace {

template <class T> using Posted = ::cuda::atomic_ref<T, ::cuda::thread_scope_system>;

template <class Holds> __device__ void wait_until(Mailbox& own, std::int64_t patience, Holds holds) {
  using Clock = ::cuda::std::chrono::system_clock;
  const Clock::time_point start = patience > 0 ? Clock::now() : Clock::time_point();
  while (!holds())
    if (patience > 0 && Clock::now() - start > ::cuda::std::chrono::nanoseconds(patience)) {
      own.is_late = 1;
      return;
    }
}

// A thread for each leg. Short as it is, it must not let the next kernel start before its own wait: that one's blocks
// would be placed around those of the pack, and on a small lattice some multiprocessors would get twice their share.
__global__ void meet(const __grid_constant__ Meeting meeting) {
  cuda::follow_last_kernel();
  const int leg = threadIdx.x;
  const bool takes_part = meeting.along[leg] != nullptr;
  Mailbox& own = *meeting.own;
  const std::uint64_t count = own.meetings[leg] += takes_part ? 1 : 0;
  if (takes_part)
    Posted<std::uint64_t>(meeting.along[leg]->arrivals[leg ^ 1]).store(count, ::cuda::memory_order_release);
  __syncwarp(0xff);
  wait_until(own, meeting.patience,
             [&] { return Posted<std::uint64_t>(own.arrivals[leg]).load(::cuda::memory_order_acquire) >= count; });
}

// In the kernels below a block is one warp, which takes one value, with two digits in each lane.
__device__ longlong2 take_digits(const SumTarget& sums) {
  const int lane = threadIdx.x;
  const longlong2 limbs = cuda::take_limbs(sums.limbs, sums.replicas, blockIdx.x);
  const long long below = __shfl_up_sync(~0U, limbs.y, 1);
  return {digit_of(2 * lane, limbs.x, lane > 0 ? below : 0), digit_of(2 * lane + 1, limbs.y, limbs.x)};
}

__device__ void write_total(longlong2 pair, double* results) {
  __shared__ std::int64_t digits[limbs_per_sum];
  const int lane = threadIdx.x;
  digits[2 * lane] = pair.x, digits[2 * lane + 1] = pair.y;
  const unsigned occupied = __ballot_sync(~0U, (pair.x | pair.y) != 0);
  __syncwarp();
  if (lane > 0) return;
  const int first = occupied != 0 ? 2 * (__ffs(occupied) - 1) : 0;
  const int end = min(2 * (warp_size - __clz(occupied)) + 1, exact_sum::not_finite); // with room for a carry
  results[blockIdx.x] = digits[exact_sum::not_finite] != 0 ? limb_value(exact_sum::not_finite, 1)
                                                           : rounded_total(digits + first, first, end - first);
}

struct PeerSum {
  SumTarget sums;
  double* results;
};

__global__ void add_among_peers(const __grid_constant__ PeerGroup group, const __grid_constant__ PeerSum args) {
  cuda::follow_last_kernel();
  Mailbox& own = *group.of_rank[group.rank];
  const std::uint64_t count = own.sums_taken[blockIdx.x] + 1;
  longlong2 total = take_digits(args.sums);
  const auto word = [&](Mailbox& box, int from, int which) {
    return Posted<std::int64_t>(box.digits[count % 2][from][blockIdx.x][which * warp_size + threadIdx.x]);
  };
  for (int to = 0; to < group.size; to++) {
    if (to == group.rank) continue;
    word(*group.of_rank[to], group.rank, 0).store(peers::stamped(total.x, count), ::cuda::memory_order_relaxed);
    word(*group.of_rank[to], group.rank, 1).store(peers::stamped(total.y, count), ::cuda::memory_order_relaxed);
  }
  for (int from = 0; from < group.size; from++) {
    if (from == group.rank) continue;
    longlong2 theirs;
    wait_until(own, group.patience, [&] {
      theirs = {word(own, from, 0).load(::cuda::memory_order_relaxed),
                word(own, from, 1).load(::cuda::memory_order_relaxed)};
      return peers::has_stamp(theirs.x, count) && peers::has_stamp(theirs.y, count);
    });
    total.x += theirs.x >> peers::count_bits, total.y += theirs.y >> peers::count_bits;
  }
  __syncwarp();
  if (threadIdx.x == 0) own.sums_taken[blockIdx.x] = count;
  write_total(total, args.results);
}

__global__ void limbs_to_digits(const __grid_constant__ SumTarget sums, longlong2* digits) {
  cuda::follow_last_kernel();
  digits[blockIdx.x * warp_size + threadIdx.x] = take_digits(sums);
}

__global__ void digits_to_totals(const longlong2* digits, double* results) {
  cuda::follow_last_kernel();
  write_total(__ldcg(digits + blockIdx.x * warp_size + threadIdx.x), results);
}

} // namespace

void meet_neighbours(Device& device, Stream stream, const Meeting& meeting) {
  cuda::enqueue(device, stream, reinterpret_cast<const void*>(&meet), 1, 8, 0, &meeting);
}

void sum_among_peers(Device& device, const PeerGroup& group, const SumTarget& sums, double* results) {
  const PeerSum args{sums, results};
  cuda::enqueue(device, Stream::compute, reinterpret_cast<const void*>(&add_among_peers), sums.values, warp_size, 0,
                &group, &args);
}

void write_digits(Device& device, const SumTarget& sums, std::int64_t* digits) {
  cuda::enqueue(device, Stream::compute, reinterpret_cast<const void*>(&limbs_to_digits), sums.values, warp_size, 0,
                &sums, &digits);
}

void round_digits(Device& device, std::int64_t* digits, int values, double* results) {
  cuda::enqueue(device, Stream::compute, reinterpret_cast<const void*>(&digits_to_totals), values, warp_size, 0,
                &digits, &results);
}

} // namespace quiver
