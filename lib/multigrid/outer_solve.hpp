#pragma once

#include "multigrid/hierarchy.hpp"
#include "solvers/dirac_solve.hpp"

namespace quiver::mg {

// solve_dirac by flexible GCR, with the hierarchy's cycle as the preconditioner.
SolveReport outer_solve(Hierarchy& hierarchy, const Coarsenable& action, Field& x, const Field& b,
                        const Problem& problem, SolverSettings settings, Guess guess);

} // namespace quiver::mg
