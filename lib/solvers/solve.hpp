#pragma once

#include "core/log.hpp"
#include "dirac/linear_operator.hpp"
#include "solvers/settings.hpp"

namespace quiver {

// Solves A x = b for a batch, each system against its own norm. x and b have one format, the outer one. Collective.
// A source that is not finite throws before x changes. Not converging is a result: the report gives the reason, a
// warning is printed, and x is the best that was found.
SolveReport solve(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                  Guess guess = Guess::zero);

// The two halves of solve. `item` is what a member of the batch is called.
SolveReport solve_quietly(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                          Guess guess = Guess::zero);
void announce(const Log& log, std::string_view solver, const Stop& stop, const SolveReport& report,
              std::string_view item = "source");

// An inner solve: from zero, all in the format of x and b, until the iterated residual meets settings.stop, or for at
// most 1000 iterations. It computes no true residual, and reports nothing. b must be of ordinary size.
void solve_roughly(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                   const Live& live = {});

// How many vectors in the sloppy format a method keeps for each right-hand side, beside those of Progress.
int work_vectors(const SolverSettings& settings);

// The basis of an s-step method with its interval filled in, for vectors like these. Collective.
Basis settled_basis(const LinearOperator& matrix, const Field& like, const SolverSettings& settings);

} // namespace quiver
