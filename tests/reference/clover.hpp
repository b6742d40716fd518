// The clover term: two Hermitian 6x6 blocks at each site, for spins 0, 1 and spins 2, 3 of the DeGrand-Rossi basis.
// A packed block is its diagonal, then its lower triangle column by column.
#pragma once

#include "reference/fields.hpp"

namespace quiver::reference {

// 1 - coefficient * sum over mu < nu of gamma_mu gamma_nu (Q - Q^dagger) / 8, where Q is the sum of the four plaquettes
// that touch the site in the mu-nu plane. The coefficient is kappa c_sw.
Clover compute_clover(const Links& links, double coefficient);
// With a coefficient of its own for the planes without t.
Clover compute_clover(const Links& links, double temporal, double spatial);

Square<6> clover_block(const Clover& clover, Index site, int block);

Clover inverse(Clover clover);

// The sums of log |det| over the even and over the odd sites.
std::array<double, 2> trace_log(const Clover& clover);

// psi is in the DeGrand-Rossi basis.
Spinor operator*(const Clover& clover, Spinor psi);

} // namespace quiver::reference
