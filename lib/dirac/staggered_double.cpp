#include "dirac/staggered_formula.hpp"

namespace quiver {

template Stencil staggered_stencil<Format::f64>(const PackedLinks*, const PackedLinks&);

} // namespace quiver
