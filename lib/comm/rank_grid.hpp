// Arithmetic on rank grids. Private to this layer.
#pragma once

#include "core/geometry.hpp"

namespace quiver {

// Throws, with grids that would work, unless `grid` has `ranks` points.
void check_grid(const Extents& grid, int ranks);

// The extents on each rank. Throws, with grids that would work, unless they are all even.
Extents local_extents(const Extents& global, const Extents& grid);

} // namespace quiver
