// Random fields. What a site holds depends only on the seed and on the site's place in the global lattice.
#pragma once

#include "reference/fields.hpp"
#include "reference/gauge.hpp"

namespace quiver::reference {

// Links in SU(3). With less disorder they are closer to unit matrices.
Links random_links(const Lattice& lattice, std::uint64_t seed, double disorder = 1);
// Adds up to `size` to the real and imaginary part of every entry, which takes the links out of U(3).
Links with_noise(Links links, std::uint64_t seed, double size);
Rotation random_rotation(const Lattice& lattice, std::uint64_t seed);
// Real and imaginary parts are uniform between -1 and 1.
Spinor random_spinor(const Lattice& lattice, std::uint64_t seed, Sites sites = Sites::all, int spins = 4,
                     int slices = 1);
// `diagonal` times the unit matrix, plus Hermitian entries of up to `size`.
Clover random_clover(const Lattice& lattice, std::uint64_t seed, double size = 0.01, double diagonal = 1);

} // namespace quiver::reference
