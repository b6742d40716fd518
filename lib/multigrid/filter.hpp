#pragma once

#include "multigrid/level.hpp"

namespace quiver::mg {

// Turns even vectors into mixtures of the low right singular vectors of the reduced matrix K, by Chebyshev polynomials
// in K^dagger K (Zhou, Saad, Tiago and Chelikowsky, J. Comput. Phys. 219, 172). It applies that at most `budget` times,
// and stops sooner once the vectors have reached the bottom of the spectrum. They end with norm 1.
void filter_low_modes(const FineLevel& level, Field& vectors, int budget);

// Scales each vector to norm 1.
void normalise(Field& out, const Field& in);

} // namespace quiver::mg
