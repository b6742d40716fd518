// The block product on tensor cores. A complex 8x8 tile is the real 16x8 operand [re; im] of one TF32 instruction, and
// four right-hand sides are the 8 columns of the other. Matrix entries are exact in TF32. Vectors are not, so they go
// through as a leading and a trailing part, which together keep 21 bits.
#include "multigrid/block_product.hpp"

#include "runtime/context.hpp"
#include "target/compile.hpp"

#include <cuda_fp16.h>

namespace quiver::mg {
namespace {

constexpr int warps = 8;
constexpr int sources_in_tile = 4;

// A job is a few output tiles of one block, for a few right-hand sides. The warps of a thread block share a long sum,
// by its legs or its tiles; otherwise each warp has a job of its own.
enum class Sharing { none, tiles, legs };

// How a kernel trades the reads that a warp has under way against the warps that fit a multiprocessor. With a
// single thread block there, nothing would hide its waits. Prefetching the matrices into L2 only costs time.
struct Form {
  int out_tiles;
  int resident_blocks;
  int unrolled;
};

constexpr Form form_of(Sharing sharing, int source_tiles) {
  const bool few = source_tiles == 1;
  if (sharing == Sharing::legs) return few ? Form{3, 4, 3} : Form{6, 2, 1};
  if (sharing == Sharing::tiles) return few ? Form{3, 4, 3} : Form{3, 2, 3};
  return few ? Form{6, 4, 1} : Form{6, 2, 1};
}

struct Jobs {
  unsigned chunks;
  unsigned groups;
  unsigned count;

  QUIVER_INLINE Jobs(const ProductArgs& args, unsigned out_tiles, unsigned source_tiles)
      : chunks((args.out_tiles() + out_tiles - 1) / out_tiles),
        groups((args.count + sources_in_tile * source_tiles - 1) / (sources_in_tile * source_tiles)),
        count(args.matrices.blocks * chunks * groups) {}
};

__device__ __forceinline__ void multiply_add(float (&c)[4], float2 first, float2 second, float b0, float b1) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(__float_as_uint(first.x)), "r"(__float_as_uint(first.y)), "r"(__float_as_uint(second.x)),
        "r"(__float_as_uint(second.y)), "r"(__float_as_uint(b0)), "r"(__float_as_uint(b1)));
}

__device__ __forceinline__ float2 widen(unsigned word) { return __half22float2(std::bit_cast<__half2_raw>(word)); }
__device__ __forceinline__ float leading(float x) { return __uint_as_float(__float_as_uint(x) & 0xffffe000U); }

// Lane 4 g + t holds entries 2 t and 2 t + 1 of row g, and ends with row g of right-hand side t.
template <Sharing sharing, int source_tiles, bool adjoint>
__global__ __launch_bounds__(warps* warp_size, form_of(sharing, source_tiles).resident_blocks) void product(
    const __grid_constant__ ProductArgs args, LaunchRange) {
  constexpr Form form = form_of(sharing, source_tiles);
  constexpr int out_tiles = form.out_tiles;
  constexpr int unrolled = form.unrolled;
  constexpr bool shared = sharing != Sharing::none;
  const unsigned zero = cuda::follow_last_kernel();
  const Jobs jobs(args, out_tiles, source_tiles);
  // The shuffles tell the compiler that a warp agrees, which then keeps these in uniform registers.
  const auto uniform = [](unsigned value) { return static_cast<int>(__shfl_sync(~0U, value, 0)); };
  const int warp = uniform(threadIdx.x / warp_size);
  const int lane = (zero + threadIdx.x) % warp_size;
  const int g = lane / 4;
  const int t = lane % 4;
  const unsigned job = shared ? blockIdx.x : blockIdx.x * warps + warp;
  if (job >= jobs.count) return;
  const int first_source = uniform(job % jobs.groups) * sources_in_tile * source_tiles;
  const int first_out = uniform(job / jobs.groups % jobs.chunks) * out_tiles;
  const int block = uniform(job / jobs.groups / jobs.chunks);

  float sum[out_tiles][source_tiles][4] = {};
  const auto add = [&](int leg, int first_in, int end) {
    const int from = args.neighbour(block, leg);
    if (from == no_neighbour) return;
    // A ragged job repeats its last right-hand side.
    const float4* x[source_tiles];
#pragma unroll
    for (int s = 0; s < source_tiles; s++)
      x[s] = reinterpret_cast<const float4*>(
                 args.input(min(first_source + sources_in_tile * s + g / 2, args.count - 1), leg, from)) +
             t + first_in * tile / 2;
    const int in_stride = tile * tile * (adjoint ? 1 : args.matrices.row_tiles);
    const int out_stride = tile * tile * (adjoint ? args.matrices.row_tiles : 1);
    const unsigned* matrix = args.matrices.tile_at(block, leg, 0, 0) + first_out * out_stride + first_in * in_stride +
                             (adjoint ? 2 * tile * t + g : 2 * lane);
    const int tiles_left = (adjoint ? args.matrices.column_tiles : args.matrices.row_tiles) - first_out;
#pragma unroll(unrolled)
    for (int in = 0; in < end - first_in; in++, matrix += in_stride) {
      uint2 entries[out_tiles] = {};
#pragma unroll
      for (int o = 0; o < out_tiles; o++) {
        const unsigned* place = matrix + o * out_stride;
        if (o == 0 || o < tiles_left)
          entries[o] =
              adjoint ? uint2{__ldg(place), __ldg(place + tile)} : __ldg(reinterpret_cast<const uint2*>(place));
      }
#pragma unroll
      for (int s = 0; s < source_tiles; s++) {
        const float4 pair = __ldg(x[s] + in * tile / 2);
        const float b0 = g % 2 == 0 ? pair.x : pair.y;
        const float b1 = g % 2 == 0 ? pair.z : pair.w;
#pragma unroll
        for (int o = 0; o < out_tiles; o++) {
          multiply_add(sum[o][s], widen(entries[o].x), widen(entries[o].y), leading(b0), leading(b1));
          multiply_add(sum[o][s], widen(entries[o].x), widen(entries[o].y), b0 - leading(b0), b1 - leading(b1));
        }
      }
    }
  };
  if constexpr (sharing == Sharing::legs) {
#pragma unroll 1
    for (int leg = warp; leg < args.matrices.legs; leg += warps) add(leg, 0, args.in_tiles());
  } else if constexpr (sharing == Sharing::tiles) {
    add(0, args.in_tiles() * warp / warps, args.in_tiles() * (warp + 1) / warps);
  } else {
    add(0, 0, args.in_tiles());
  }

  const auto total_of = [&](int o, int s) {
    const auto& c = sum[o][s];
    return adjoint ? Number{c[0] + c[3], c[1] - c[2]} : Number{c[0] - c[3], c[1] + c[2]};
  };
  const auto finish = [&](const ProductRow& row, int o, Number total) {
    if (first_out + o < args.out_tiles())
      args.finish(row, block, tile * (first_out + o) + g, (1 / MatrixView::entry_scale) * total);
  };
  if constexpr (shared) {
    __shared__ Number partial[warps][out_tiles * source_tiles][warp_size];
#pragma unroll
    for (int n = 0; n < out_tiles * source_tiles; n++)
      partial[warp][n][lane] = total_of(n / source_tiles, n % source_tiles);
    __syncthreads();
    for (int n = warp; n < out_tiles * source_tiles; n += warps) {
      Number total{};
#pragma unroll
      for (int w = 0; w < warps; w++) total = total + partial[w][n][lane];
      const int k = first_source + sources_in_tile * (n % source_tiles) + t;
      if (k < args.count) finish(args.rows[k], n / source_tiles, total);
    }
  } else {
#pragma unroll
    for (int s = 0; s < source_tiles; s++) {
      const int k = first_source + sources_in_tile * s + t;
      if (k >= args.count) return;
      const ProductRow row = args.rows[k];
#pragma unroll
      for (int o = 0; o < out_tiles; o++) finish(row, o, total_of(o, s));
    }
  }
}

// The shape of a product decides its sharing, and so the order of its sums. Nothing is left to tune.
class TensorProduct final : public Tunable {
public:
  TensorProduct(Device& device, const Launch& what, const ProductArgs& args)
      : device_(device), what_(what), args_(args) {}

  [[nodiscard]] TuneKey key() const override { return {what_.key.volume, "tensor_product", what_.key.aux}; }
  [[nodiscard]] Work work() const override { return what_.work; }
  [[nodiscard]] SearchSpace space() const override {
    return {.range = {}, .has_shape = false, .rare = true, .preferred = {}};
  }
  [[nodiscard]] int resident_blocks(const LaunchParam& /*param*/) const override { return 1; }
  [[nodiscard]] std::vector<std::span<std::byte>> overwritten() const override { return what_.overwritten; }

  void launch(const LaunchParam& /*param*/) override {
    if (args_.matrices.legs > 1)
      choose<Sharing::legs>();
    else if (args_.in_tiles() >= 2 * warps)
      choose<Sharing::tiles>();
    else
      choose<Sharing::none>();
  }

private:
  template <Sharing sharing> void choose() {
    if (args_.count <= sources_in_tile)
      args_.adjoint ? start<sharing, 1, true>() : start<sharing, 1, false>();
    else
      args_.adjoint ? start<sharing, 3, true>() : start<sharing, 3, false>();
  }

  template <Sharing sharing, int source_tiles, bool adjoint> void start() {
    const int jobs = static_cast<int>(Jobs(args_, form_of(sharing, source_tiles).out_tiles, source_tiles).count);
    const Range range{warps * warp_size, sharing == Sharing::none ? (jobs + warps - 1) / warps : jobs};
    start_kernel(device_, Stream::compute, {reinterpret_cast<const void*>(&product<sharing, source_tiles, adjoint>)},
                 &args_, {range, 1, {}}, {.block_items = range.items});
  }

  Device& device_;
  const Launch& what_;
  const ProductArgs& args_;
};

} // namespace

void launch_fast_product(Context& context, const Launch& what, const ProductArgs& args) {
  TensorProduct tunable(context.device, what, args);
  context.tuner.run(tunable);
}

} // namespace quiver::mg
