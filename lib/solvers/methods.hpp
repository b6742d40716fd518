// The table of methods, and the ways in which solve.hpp runs one. Settings are those that Progress takes.
#pragma once

#include "solvers/progress.hpp"

namespace quiver {

// Runs the method that the settings name, once.
void iterate_method(Progress& progress);

// Solves these systems, and goes on in a finer format where the sloppy one does not do.
SolveReport run_method(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                       Guess guess, const Mask& systems);
// The same, with settings.deflation.
SolveReport run_deflated(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                         Guess guess, const Mask& systems);

} // namespace quiver
