#pragma once

#include "core/geometry.hpp"

namespace quiver {

// As choose_grid, but among the grids that leave at least `reach` sites in each split direction.
Extents choose_grid_for_reach(const Extents& global, int ranks, int reach);

// Throws unless `grid` is one of those, and then names some that are.
void check_grid_for(const Extents& global, const Extents& grid, int ranks, int reach);

} // namespace quiver
