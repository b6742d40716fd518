#pragma once

#include "fields/fermion_links.hpp"
#include "targets/kernel.hpp"

namespace quiver {

// Rows are directions.
struct LinkKernelArgs {
  Geometry geometry;
  GaugeView field;
  LinkSigns signs;
  std::array<double, 4> factor;
  int boundary;
  double* largest;       // [mu][2], for the two surveys
  std::byte* part[2][4]; // for compression
  int reach;
};

// Over all sites: the largest entry, and the largest length of a row.
Kernel<LinkKernelArgs> link_size_kernel();
// Over all sites: the largest change that compression makes to an entry.
Kernel<LinkKernelArgs> compression_error_kernel(Recon recon);
// Over all sites: stores the site's link, and the neighbour's where a backward hop leaves the rank.
Kernel<LinkKernelArgs> compression_kernel(Format format, Recon recon);

} // namespace quiver
