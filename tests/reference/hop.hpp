// Hopping terms. The result lives on the neighbours of psi's sites, and each slice hops by itself. Boundary signs,
// anisotropy and staggered phases are in the links already.
#pragma once

#include "reference/fields.hpp"
#include "reference/gamma.hpp"

namespace quiver::reference {

// The sum over mu of (1 - gamma_mu) U_mu(x) psi(x + mu) + (1 + gamma_mu) U_mu(x - mu)^dagger psi(x - mu).
// The adjoint has the other sign of gamma_mu.
Spinor wilson_hop(const Links& links, const Spinor& psi, QudaDagType dagger = QUDA_DAG_NO,
                  QudaGammaBasis basis = degrand_rossi);

// The sum over mu of U_mu(x) psi(x + n mu) - U_mu(x - n mu)^dagger psi(x - n mu), where n is the length of a link: 1,
// or 3 for long links. The adjoint is its negative.
Spinor staggered_hop(const Links& links, const Spinor& psi, int length = 1);

// The sum over the first 3 or 4 directions of U_mu(x) psi(x + mu) + U_mu(x - mu)^dagger psi(x - mu).
Spinor laplace_hop(const Links& links, const Spinor& psi, int dimensions);

} // namespace quiver::reference
