#pragma once

#include "dirac/linear_operator.hpp"
#include "solvers/settings.hpp"

namespace quiver {

// As solve_quietly, for systems that share one matrix. CG becomes block CG where QUIVER_USE says so, or where
// settings.spectrum is known and the forecast finds it faster. Collective.
SolveReport solve_fastest(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                          Guess guess = Guess::zero);

} // namespace quiver
