// A row of a block kernel is a tile: up to 4 x 4 inner products, or up to 4 outputs. Tiles that share a vector run side
// by side, so it comes from memory once and from cache after that.
#pragma once

#include "blas/driver.hpp"

namespace quiver::blas {

inline constexpr int tile = 4;
inline constexpr int wide_tile = 8; // of inner products on tensor cores

// Unused places hold null.
struct DotTile {
  const std::byte* x[wide_tile];
  const std::byte* y[wide_tile];
};

struct DotBlockArgs {
  Padding padding;
  Table<DotTile> tiles;
};

struct UpdateTile {
  std::byte* w[tile];
  const std::byte* y[tile]; // null: start from zero
  int first_x;
  int first_coefficient; // they lie as [x][tile]
};

struct UpdateBlockArgs {
  Padding padding;
  int x_count;
  Table<UpdateTile, 8> tiles;
  Table<const std::byte*, 32> x;
  Table<Complex<double>, 64> double_coefficients;
  Table<Complex<float>, 64> single_coefficients;
};

// Sums 2 (tile * i + j) and the next are the real and imaginary parts of <x_i, y_j>.
Kernel<DotBlockArgs> dot_block_kernel(Format x, Format y, int cell);
// The same with wide_tile, if the target has such a kernel for these formats. It takes no padding.
std::optional<Kernel<DotBlockArgs>> wide_dot_block_kernel(Format x, Format y, int cell);
Kernel<UpdateBlockArgs> update_block_kernel(Format x, Format y, int cell);

} // namespace quiver::blas
