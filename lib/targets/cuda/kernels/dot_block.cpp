// 8 x 8 inner products on the double-precision tensor cores. The plain kernel is bound by turning numbers into doubles,
// which it does for each tile that they belong to; here that happens once.
#include "blas/block_kernels.hpp"
#include "blas/element_kernel.hpp"

namespace quiver::blas {
namespace {

constexpr int cells_in_step = warp_size / wide_tile;
constexpr int sums = 2 * wide_tile * wide_tile;

__device__ __forceinline__ void multiply_add(double (&c)[2], double a, double b) {
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(c[0]), "+d"(c[1])
      : "d"(a), "d"(b));
}

template <Format format, int cell>
__device__ __forceinline__ Vector<Real<format>, cell> read(const std::byte* field, int item, bool exists) {
  if (field == nullptr || !exists) return {};
  return Cell<format, cell>::read({field}, item, ReadPath::readonly);
}

// A warp covers the cells that the plain kernel gives it. Lane 4 g + t reads x_g and y_g at every fourth of them, and
// ends with <x_g, y_2t> and <x_g, y_2t+1>.
template <Format x_format, Format y_format, int cell>
__global__ void wide_dot(const __grid_constant__ DotBlockArgs args, const __grid_constant__ LaunchRange on) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  const int lane = threadIdx.x % warp_size;
  const int g = lane / cells_in_step;
  const int t = lane % cells_in_step;
  const int threads = row < on.range.rows ? on.threads() : 0;
#pragma unroll 1
  for (int thread = blockIdx.y * blockDim.x + threadIdx.x; thread < threads; thread += gridDim.y * blockDim.x) {
    const DotTile& vectors = args.tiles.far != nullptr ? args.tiles.far[row] : args.tiles.near[row];
    const std::byte* const x_field = vectors.x[g];
    const std::byte* const y_field = vectors.y[g];
    const int first = (thread - lane) * on.run_length;
    const int end = min(first + on.run_length * warp_size, on.range.items);
    double part[4][2] = {}; // four chains, which do not wait for one another
#pragma unroll(cell == 3 ? 4 : x_format == Format::i16 ? 2 : 1)
    for (int step = first; step < end; step += cells_in_step) {
      const bool exists = args.padding.holds_site(step + t);
      const auto x = read<x_format, cell>(x_field, step + t, exists);
      const auto y = read<y_format, cell>(y_field, step + t, exists);
#pragma unroll
      for (int n = 0; n < cell; n++) {
        const Complex<double> u = x[n].template as<double>();
        const Complex<double> v = y[n].template as<double>();
        multiply_add(part[0], u.re, v.re);
        multiply_add(part[1], u.im, v.im);
        multiply_add(part[2], u.re, v.im);
        multiply_add(part[3], u.im, v.re);
      }
    }
#pragma unroll
    for (int n = 0; n < 4; n++) {
      const double value = n % 2 == 0 ? part[0][n / 2] + part[1][n / 2] : part[2][n / 2] - part[3][n / 2];
#pragma unroll 1
      for (int piece = 0; piece < 3; piece++)
        cuda::add_term(on.sums, row * sums + 4 * lane + n, limb_term(value, piece));
    }
  }
  cuda::finish_sums(on.sums);
}

} // namespace

std::optional<Kernel<DotBlockArgs>> wide_dot_block_kernel(Format x, Format y, int cell) {
  return with_formats<true>(x, y, cell, []<class C, class P, class N>(C, P, N) {
    return Kernel<DotBlockArgs>{{reinterpret_cast<const void*>(&wide_dot<C::value, P::value, N::value>), sums, 16}};
  });
}

} // namespace quiver::blas
