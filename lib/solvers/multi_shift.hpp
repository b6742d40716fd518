#pragma once

#include "dirac/linear_operator.hpp"
#include "solvers/settings.hpp"

namespace quiver {

struct ShiftSettings {
  // Tests have a value for each shift. A shift with none is carried for as long as the others are.
  Stop stop = {};
  Format sloppy = Format::f64;           // of the shared recursion
  Format polishing = Format::f64;        // of CG on what that leaves
  double reliable_delta = 0.1;           // of the latter
  std::optional<Interval> spectrum = {}; // of A, as in SolverSettings
};

// Solves (A + shift_i) x_i = b from zero, for one source and shifts in any order. A plus the least shift must be
// Hermitian and positive; it is fastest if that shift is 0. An ending counts all the shared iterations, and its own
// polishing. Otherwise as solve(). Collective.
SolveReport solve_shifted(const LinearOperator& matrix, Field& x, const Field& b, const Scalars& shifts,
                          const ShiftSettings& settings);

} // namespace quiver
