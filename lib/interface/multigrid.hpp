#pragma once

#include "interface/session.hpp"
#include "solvers/dirac_solve.hpp"

namespace quiver::api {

// solve_dirac, through the hierarchy in param.preconditioner if param asks for multigrid.
SolveReport solve_as_asked(Session& session, const QudaInvertParam& param, const Action& action, Field& x,
                           const Field& b, const Problem& problem, const SolverSettings& settings, Guess guess);

} // namespace quiver::api
