// D psi(x) = sum over mu of F_mu(x) psi(x + mu) - F_mu(x - mu)^dagger psi(x - mu)
//                         + L_mu(x) psi(x + 3 mu) - L_mu(x - 3 mu)^dagger psi(x - 3 mu)
//
// The links hold all phases and coefficients. 1146 flops a site, or 570 without L. FermionLinks are nine tenths of the
// bytes, so in a batch a thread applies each to four right-hand sides.
#pragma once

#include "dirac/stencil.hpp"

namespace quiver {

// With fat links, which have 18 numbers, `compressed` is L. Without, it is F and there is no L. It has 18, 13 or 9
// numbers. Each format is compiled in a file of its own.
template <Format format> Stencil staggered_stencil(const PackedLinks* fat, const PackedLinks& compressed);

} // namespace quiver
