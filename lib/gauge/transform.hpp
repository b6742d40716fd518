// Changes to each link by itself. All are collective, and work in place.
#pragma once

#include "fields/gauge_field.hpp"

namespace quiver {

void set_to_identity(GaugeField& links);

// Normalises row 0, makes row 1 orthonormal to it, and rebuilds row 2. It is for rounding errors. Zero links stay zero.
void reunitarise(GaugeField& links);

// W = V (V^dagger V)^(-1/2), whatever the determinant. It is safe for singular links, and zero links stay zero.
void project_to_u3(GaugeField& links);

struct LinkSigns {
  int time_boundary = 1; // multiplies the time links of the last global slice: -1 is antiperiodic
  // MILC's staggered phases: (-1)^t, (-1)^(t+x) and (-1)^(t+x+y) for the directions x, y and z, and 1 for t.
  bool staggered = false;
};

// Doing it twice restores the links.
void multiply_by_signs(GaugeField& links, const LinkSigns& signs);

} // namespace quiver
