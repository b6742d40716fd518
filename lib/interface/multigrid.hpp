#pragma once

#include "interface/session.hpp"
#include "solvers/dirac_solve.hpp"

namespace quiver::mg {
class Multigrid;
}

namespace quiver::api {

// Throws unless the handle is a living one. `what` names it.
mg::Multigrid& hierarchy_of(Session& session, const void* handle, const char* what);

// solve_dirac, through the hierarchy in param.preconditioner if param asks for multigrid.
SolveReport solve_as_asked(Session& session, const QudaInvertParam& param, const DiracOperator& action, Field& x,
                           const Field& b, const Problem& problem, const SolverSettings& settings, Guess guess);

} // namespace quiver::api
