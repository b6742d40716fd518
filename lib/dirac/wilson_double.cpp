#include "dirac/wilson_formula.hpp"

namespace quiver {

template Stencil wilson_stencil<Format::f64>(const LinkField&);
template Kernel<CloverArgs> clover_kernel<Format::f64>();

} // namespace quiver
