// The site terms of Wilson quarks, as a hop's epilogue and as a kernel of their own.
#pragma once

#include "dirac/stencil.hpp"

namespace quiver {

struct SiteTermArgs {
  SiteTerm term;
  Table<std::pair<std::byte*, const std::byte*>> rows; // out, in
};

Kernel<SiteTermArgs> site_term_kernel(Format format, bool solves);

// The Wilson hop with a twisted site term in its epilogue. The links have 18, 12 or 8 numbers.
HopKernel twisted_hop_kernel(Format format, Recon recon, HopVersion version);

} // namespace quiver
