// D psi(x) = sum over mu of (1 - gamma_mu) U_mu(x) psi(x + mu) + (1 + gamma_mu) U_mu(x - mu)^dagger psi(x - mu)
//
// 1320 flops a site. With perfect reuse of neighbours a site moves 8 links and 2 spinors: 576 bytes in single precision
// with 12 numbers a link.
#pragma once

#include "dirac/stencil.hpp"

namespace quiver {

// The links have 18, 12 or 8 numbers. Each format is compiled in a file of its own.
template <Format format> Stencil wilson_stencil(const PackedLinks& links);

} // namespace quiver
