#include "dirac/wilson_formula.hpp"

namespace quiver {

template Stencil wilson_stencil<Format::i16>(const LinkField&);
template Kernel<CloverArgs> clover_kernel<Format::i16>();

} // namespace quiver
