#pragma once

#include "dirac/hop_launch.hpp"

namespace quiver {

// Queues a hop on a split lattice: packs the faces, computes the interior while they travel, and then the surface. The
// tuner picks the transport. Collective, unless the context is isolated.
void run_with_halos(HopLaunch& hop);

} // namespace quiver
