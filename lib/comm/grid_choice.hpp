#pragma once

#include "core/geometry.hpp"

namespace quiver {

// As choose_grid, but among the grids that leave at least `reach` sites in each split direction, if there are any.
Extents choose_grid_for_reach(const Extents& global, int ranks, int reach);

} // namespace quiver
