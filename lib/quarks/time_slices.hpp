// Vectors, time slice by time slice. They are in double precision, and have both parities.
#pragma once

#include "fields/field.hpp"

#include <vector>

namespace quiver {

// A value for each global time.
using TimeProfile = std::vector<double>;

// The norms, not squared, of each vector of a batch. They are accurate from 1e-250 to 1e45. Collective.
std::vector<TimeProfile> time_slice_norms(const Field& x);

// Multiplies each slice of vector k by its factor.
void scale_time_slices(Field& x, int k, const TimeProfile& factors);

} // namespace quiver
