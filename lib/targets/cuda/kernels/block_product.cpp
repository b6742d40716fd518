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

// A job is a few output tiles of one block, for a few right-hand sides. A long sum is shared by the warps of a thread
// block; otherwise each warp has a job of its own.
struct Jobs {
  int chunks;
  int groups;
  int count;
  bool shared;

  QUIVER_INLINE Jobs(const ProductArgs& args, int out_tiles, int source_tiles)
      : chunks((args.out_tiles() + out_tiles - 1) / out_tiles),
        groups((args.count + sources_in_tile * source_tiles - 1) / (sources_in_tile * source_tiles)),
        count(args.matrices.blocks * chunks * groups), shared(args.matrices.legs > 1 || args.in_tiles() >= 2 * warps) {}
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
template <int out_tiles, int source_tiles, bool adjoint>
__global__ __launch_bounds__(warps* warp_size) void product(const __grid_constant__ ProductArgs args, LaunchRange) {
  __shared__ Number partial[warps][out_tiles * source_tiles][warp_size];
  const int zero = cuda::follow_last_kernel();
  const Jobs jobs(args, out_tiles, source_tiles);
  const int warp = threadIdx.x / warp_size;
  const int lane = (zero + threadIdx.x) % warp_size;
  const int g = lane / 4;
  const int t = lane % 4;
  const int job = jobs.shared ? blockIdx.x : blockIdx.x * warps + warp;
  if (job >= jobs.count) return;
  const int first_source = job % jobs.groups * sources_in_tile * source_tiles;
  const int first_out = job / jobs.groups % jobs.chunks * out_tiles;
  const int block = job / jobs.groups / jobs.chunks;
  const bool by_legs = args.matrices.legs > 1;
  const bool by_tiles = jobs.shared && !by_legs;

  float sum[out_tiles][source_tiles][4] = {};
#pragma unroll 1
  for (int leg = by_legs ? warp : 0; leg < args.matrices.legs; leg += warps) {
    const int from = args.neighbour(block, leg);
    if (from == no_neighbour) continue;
    // A ragged job repeats its last right-hand side and its last tile.
    const float4* x[source_tiles];
#pragma unroll
    for (int s = 0; s < source_tiles; s++)
      x[s] = reinterpret_cast<const float4*>(
                 args.input(min(first_source + sources_in_tile * s + g / 2, args.count - 1), leg, from)) +
             t;
    const unsigned* matrix = args.matrices.tile_at(block, leg, 0, 0) + (adjoint ? 2 * tile * t + g : 2 * lane);
    const int in_stride = tile * tile * (adjoint ? 1 : args.matrices.row_tiles);
    const int out_stride = tile * tile * (adjoint ? args.matrices.row_tiles : 1);
    const int end = by_tiles ? args.in_tiles() * (warp + 1) / warps : args.in_tiles();
#pragma unroll(source_tiles == 1 ? 3 : 6 / out_tiles)
    for (int in = by_tiles ? args.in_tiles() * warp / warps : 0; in < end; in++) {
      uint2 entries[out_tiles];
#pragma unroll
      for (int o = 0; o < out_tiles; o++) {
        const unsigned* place = matrix + in * in_stride + min(first_out + o, args.out_tiles() - 1) * out_stride;
        entries[o] = adjoint ? uint2{__ldg(place), __ldg(place + tile)} : __ldg(reinterpret_cast<const uint2*>(place));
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
  }

  const auto finish = [&](int n, Number total) {
    const int k = first_source + sources_in_tile * (n % source_tiles) + t;
    const int out = first_out + n / source_tiles;
    if (k < args.count && out < args.out_tiles())
      args.finish(k, block, tile * out + g, (1 / MatrixView::entry_scale) * total);
  };
#pragma unroll
  for (int n = 0; n < out_tiles * source_tiles; n++) {
    const auto& c = sum[n / source_tiles][n % source_tiles];
    const Number total = adjoint ? Number{c[0] + c[3], c[1] - c[2]} : Number{c[0] - c[3], c[1] + c[2]};
    if (jobs.shared)
      partial[warp][n][lane] = total;
    else
      finish(n, total);
  }
  if (!jobs.shared) return;
  __syncthreads();
  for (int n = warp; n < out_tiles * source_tiles; n += warps) {
    Number total{};
#pragma unroll
    for (int w = 0; w < warps; w++) total = total + partial[w][n][lane];
    finish(n, total);
  }
}

// The shape of a launch decides the order of its sums, so there is nothing to choose.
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
    const bool few_sources = args_.count <= sources_in_tile;
    if (args_.adjoint)
      few_sources ? start<3, 1, true>() : start<3, 3, true>();
    else
      few_sources ? start<6, 1, false>() : start<6, 3, false>();
  }

private:
  template <int out_tiles, int source_tiles, bool adjoint> void start() {
    const Jobs jobs(args_, out_tiles, source_tiles);
    const Range range{warps * warp_size, jobs.shared ? jobs.count : (jobs.count + warps - 1) / warps};
    start_kernel(device_, Stream::compute, {reinterpret_cast<const void*>(&product<out_tiles, source_tiles, adjoint>)},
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
