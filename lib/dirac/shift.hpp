#pragma once

#include "fields/fermion_links.hpp"
#include "fields/field.hpp"

namespace quiver {

// The covariant shift: out(x) = U_mu(x) in(x + mu), or U_mu(x - mu)^dagger in(x - mu) along a backward leg. The vectors
// have both parities and are in double precision, where the links have 18 numbers. Collective.
void covariant_shift(Field& out, const Field& in, const FermionLinks& links, Leg leg);

} // namespace quiver
