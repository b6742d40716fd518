#pragma once

#include "dirac/linear_operator.hpp"
#include "solvers/settings.hpp"

namespace quiver {

// Solves A x = b for a batch, each system against its own norm. x and b have one format, the outer one. Collective.
// A source that is not finite throws before x changes. Not converging is a result: the report gives the reason, a
// warning is printed, and x is the best that was found.
SolveReport solve(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                  Guess guess = Guess::zero);

} // namespace quiver
