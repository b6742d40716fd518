// Equations that are solved by way of others, whose residuals say too little about their own. The stopping rule and the
// report concern the equation itself: what the first attempt leaves of its residual is solved for in turn. Otherwise
// these are as solve_fastest.
#pragma once

#include "solvers/history.hpp"
#include "solvers/settings.hpp"

namespace quiver {

// K^dagger K x = b from zero, as K^dagger y = b and then K x = y. Each pass has the iteration limit to itself, and the
// second starts from the history, if there is one.
SolveReport solve_in_two_passes(const LinearOperator& k, Field& x, const Field& b, const SolverSettings& settings,
                                const History* history);

// K x = b, as K K^dagger y = b and x = K^dagger y.
SolveReport solve_by_normal_error(const LinearOperator& k, Field& x, const Field& b, const SolverSettings& settings,
                                  Guess guess);

} // namespace quiver
