// Changes to each link by itself. All are collective, and work in place.
#pragma once

#include "fields/gauge_field.hpp"

namespace quiver {

void set_to_identity(GaugeField& links);

// Normalises row 0, makes row 1 orthonormal to it, and rebuilds row 2. It is for rounding errors. Zero links stay zero.
void reunitarise(GaugeField& links);

// W = V (V^dagger V)^(-1/2), whatever the determinant. It is safe for singular links, and zero links stay zero.
void project_to_u3(GaugeField& links);

} // namespace quiver
