// What a caller does to links before it hands them over, gauge rotations, and the plaquette.
#pragma once

#include "reference/fields.hpp"

namespace quiver::reference {

// A matrix in SU(3) that is close to m if m is close to SU(3).
ColourMatrix special_unitary(ColourMatrix m);
// Removes the rounding errors of a single-precision file. The zero links of an open boundary stay.
Links reunitarise(Links links);

// Divides the spatial links by xi.
Links with_anisotropy(Links links, double xi);
// Multiplies the time links of the last slice by the sign: -1 is antiperiodic.
Links with_time_boundary(Links links, int sign);
// Multiplies by MILC's staggered phases: (-1)^t, (-1)^(t+x), (-1)^(t+x+y) and 1.
Links with_staggered_phases(Links links);
// coefficient U_mu(x) U_mu(x + mu) U_mu(x + 2 mu)
Links long_links(const Links& links, double coefficient);

// One matrix g(x) for each site, in the order of a field.
using Rotation = std::vector<ColourMatrix>;

// g(x) U_mu(x) g(x + length mu)^dagger, where the length is 3 for long links.
Links rotate(const Rotation& g, Links links, int length = 1);
Spinor rotate(const Rotation& g, Spinor psi);

// The product of links around the square that starts at x with a step a along mu, then a step b along nu (each +-1).
ColourMatrix square_loop(const Links& links, const Coords& x, int mu, int a, int nu, int b);

// The mean of Re tr / 3 over all, spatial and temporal plaquettes.
std::array<double, 3> plaquette(const Links& links);

} // namespace quiver::reference
