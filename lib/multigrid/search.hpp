#pragma once

#include "multigrid/hierarchy.hpp"

namespace quiver::mg {

// Varies the settings of the cycle that `asked` leaves automatic, times short solves, and keeps the fastest. It starts
// no trial that would end after `seconds`. This is the one choice in the library that follows from a clock.
void search_cycle(Hierarchy& hierarchy, const Coarsenable& action, Settings asked, double seconds);

} // namespace quiver::mg
