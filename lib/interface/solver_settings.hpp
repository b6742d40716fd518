// From an invert struct to the problem that is posed and the solver that takes it on. These throw, naming the members,
// if the struct asks for something that is not supported.
#pragma once

#include "comm/communicator.hpp"
#include "core/log.hpp"
#include "solvers/dirac_solve.hpp"
#include "solvers/multi_shift.hpp"

#include <quda.h>

namespace quiver::api {

// What solution_type and solve_type say. For vectors of both parities `dagger` is left to the action, whose M then is
// the adjoint, so that the equation is reduced as any other.
Problem problem_of(const QudaInvertParam& param);
Dagger action_adjoint(const QudaInvertParam& param);

SolverSettings solver_settings(const QudaInvertParam& param, const Problem& problem, const Log& log);
// num_offset has been checked.
ShiftSettings shift_settings(const QudaInvertParam& param);
Guess guess_of(const QudaInvertParam& param);

// Collective.
void require_solver_agreement(const Communicator& comm, const QudaInvertParam& param, int sources);

} // namespace quiver::api
