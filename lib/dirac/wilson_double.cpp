#include "dirac/wilson_formula.hpp"

namespace quiver {

template Stencil wilson_stencil<Format::f64>(const PackedLinks&);

} // namespace quiver
