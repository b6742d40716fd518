#pragma once

#include "multigrid/hierarchy.hpp"

namespace quiver::mg {

// Relative errors of one stage, on noise. Storage in 16 bits leaves about 1e-3 in each.
struct StageErrors {
  double vectors;     // P P^dagger v = v for the near-null vectors
  double orthonormal; // P^dagger P = 1
  double galerkin;    // the coarse operator is P^dagger M P
  double gamma5;      // its adjoint is gamma_5 M gamma_5 with the opposite twist
};

std::vector<StageErrors> measure_errors(const Hierarchy& hierarchy, const Coarsenable& action);
// Prints them, and throws if one is far beyond rounding.
void verify(const Hierarchy& hierarchy, const Coarsenable& action);

} // namespace quiver::mg
