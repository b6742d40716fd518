#pragma once

#include "fields/field.hpp"

namespace quiver::blas {

// x += a q + b p; q = c q + d p, in one launch. x and q share a format, which may be more precise than that of p.
void update_shifted(Field& x, Field& q, const Field& p, const Scalars& a, const Scalars& b, const Scalars& c,
                    const Scalars& d, const Mask& live);

} // namespace quiver::blas
