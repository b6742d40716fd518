// One kernel on one kind of field: checked against the host, or timed.
#pragma once

#include "programs/blas/kernels.hpp"

namespace quiver::programs {

struct FieldKind {
  int spins; // 4, 1, or 2 on a coarse grid
  int colours;
  int parities;

  [[nodiscard]] Shape shape() const;
};

struct Counts {
  int batch;
  int first_set;
  int second_set;
};

struct Trial {
  const BlasKernel& kernel;
  Format first;
  Format second; // at least as precise
  Lattice lattice;
  FieldKind kind;
  Counts counts;
};

// The largest relative deviation of any output or sum. Infinite for a NaN, and if anything changes that should not: an
// input, or one of the right-hand sides that the mask leaves out of every batch above one. Collective.
double deviation_from_host(const Trial& trial);

// Of one call on one rank.
struct Measurement {
  double seconds;
  double flops;
  double bytes; // each vector read once, written once, or both
  bool stayed_finite;
};
Measurement measure(const Trial& trial, int repeats);

} // namespace quiver::programs
