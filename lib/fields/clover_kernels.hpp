#pragma once

#include "fields/caller_array.hpp"
#include "fields/gauge_field.hpp"
#include "targets/kernel.hpp"

namespace quiver {

// Unless said otherwise, items are the sites of a parity, rows are parities, and fields are in double precision.
struct CloverKernelArgs {
  Geometry geometry;
  std::byte* out = nullptr;
  const std::byte* in = nullptr;
  GaugeView links = {};
  double temporal = 0; // the weights of the planes with t,
  double spatial = 0;  // and of the others
  CallerArray piece = {};
  std::byte* diagonal = nullptr; // if the array has planes
  int first = 0;
};

Kernel<CloverKernelArgs> clover_from_links_kernel();
// Sums log |det|, and counts the sites where that is not finite.
Kernel<CloverKernelArgs> clover_inverse_kernel();
Kernel<CloverKernelArgs> clover_rounding_kernel(Format to);
// Items are the records of `piece`.
Kernel<CloverKernelArgs> clover_import_kernel();
Kernel<CloverKernelArgs> clover_export_kernel();

} // namespace quiver
