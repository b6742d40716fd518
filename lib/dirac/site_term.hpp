// The site terms of Wilson quarks, as a hop's epilogue and as a kernel of their own.
#pragma once

#include "dirac/stencil.hpp"

namespace quiver {

struct SiteTermArgs {
  SiteTerm term;
  Table<std::pair<std::byte*, const std::byte*>> rows; // out, in
};

Kernel<SiteTermArgs> site_term_kernel(Format format, bool solves);

} // namespace quiver
