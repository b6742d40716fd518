#include "dirac/wilson_formula.hpp"

namespace quiver {

template Stencil wilson_stencil<Format::f64>(const LinkField&);

} // namespace quiver
