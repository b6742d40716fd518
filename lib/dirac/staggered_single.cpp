#include "dirac/staggered_formula.hpp"

namespace quiver {

template Stencil staggered_stencil<Format::f32>(const PackedLinks*, const PackedLinks&);

} // namespace quiver
