#include "dirac/wilson_formula.hpp"

namespace quiver {

template Stencil wilson_stencil<Format::f32>(const LinkField&);
template Kernel<CloverArgs> clover_kernel<Format::f32>();

} // namespace quiver
