#include "dirac/wilson_formula.hpp"

namespace quiver {

template Stencil wilson_stencil<Format::f32>(const PackedLinks&);

} // namespace quiver
