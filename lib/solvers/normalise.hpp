#pragma once

#include "fields/field.hpp"

namespace quiver {

// A source of ordinary size, so that residuals stay within the range of a float, and the powers of two that made it so.
struct Normalised {
  Field b;
  Scalars norm2;
  Scalars scale;
  Mask changed;
};

// Throws if a source is not finite. Collective.
Normalised normalise(const Field& b);

} // namespace quiver
