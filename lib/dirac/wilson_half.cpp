#include "dirac/wilson_formula.hpp"

namespace quiver {

template Stencil wilson_stencil<Format::i16>(const PackedLinks&);

} // namespace quiver
