// The site terms of Wilson quarks, as a hop's epilogue and as a kernel of their own.
#pragma once

#include "dirac/stencil.hpp"

namespace quiver {

// C + shift + i twist gamma_5, where C is 0 without data; or the inverse of that.
struct SiteTerm {
  Source clover;
  double shift = 0;
  double twist = 0;
  bool solves = false;
};

struct SiteTermArgs {
  SiteTerm term;
  Table<std::pair<std::byte*, const std::byte*>> rows; // out, in
};

Kernel<SiteTermArgs> site_term_kernel(Format format, bool solves);

} // namespace quiver
