#pragma once

#include "fields/field.hpp"

namespace quiver::program {

// For each global time slice, the sum of |x|^2 over its sites and over the batch. The field is in double precision and
// has both parities. Collective.
std::vector<double> slice_norms(const Field& x);

} // namespace quiver::program
