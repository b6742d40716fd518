// A model of the time that an iteration of the CG family takes, in nanoseconds. Only its ratios matter.
#pragma once

#include "fields/field.hpp"

namespace quiver {

// A way to iterate.
struct Plan {
  Format format;
  int block = 1; // sources that share a Krylov space

  bool operator==(const Plan&) const = default;
};

// Where a method's sums go. On a GPU the host's wait for them costs as much as the hops of a small lattice.
enum class Sums { stay_on_device, reach_host };

// For all the sources, on vectors of this lattice and shape.
double iteration_time(const Field& like, const Plan& plan, int sources, Sums sums);
// The part of that which no volume changes.
double launch_time(const Context& context);

} // namespace quiver
