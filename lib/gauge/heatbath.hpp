// Updates for the Wilson action S = -(beta / 3) sum of Re tr over all plaquettes, in three SU(2) subgroups of each link
// (Cabibbo and Marinari, Phys. Lett. B 119, 1982). A sweep visits every link once, one direction and one parity at a
// time. Its result is the same, bit for bit, on any rank grid.
//
// Both calls are collective. The links are in SU(3) and have a border of at least 1.
#pragma once

#include "fields/gauge_field.hpp"

#include <cstdint>

namespace quiver {

// For any finite beta >= 0. The seed and the sweep's number name its random numbers, so each sweep needs its own
// number.
void heatbath_sweep(GaugeField& links, double beta, std::uint64_t seed, int sweep);

// Moves each link as far as it can without changing the action.
void overrelaxation_sweep(GaugeField& links);

} // namespace quiver
