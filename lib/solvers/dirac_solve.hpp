// From an equation with a Dirac operator to the system that a Krylov method iterates on, and back. K is M, or M_pc.
#pragma once

#include "dirac/dirac_operator.hpp"
#include "solvers/batches.hpp"
#include "solvers/history.hpp"
#include "solvers/settings.hpp"

namespace quiver {

enum class Route {
  direct,       // K x = b; for a squared equation, K^dagger y = b and then K x = y
  normal,       // K^dagger K x = K^dagger b; for a squared equation, as it stands
  normal_error, // K K^dagger y = b, x = K^dagger y
};

struct Problem {
  // With a form, K is M_pc. Vectors of one parity then belong to M_pc itself; for vectors of both, the equation is
  // M x = b, and it is reduced first.
  std::optional<EvenOdd> even_odd = {};
  Route route = Route::direct;
  bool squared = false;       // the equation is K^dagger K x = b
  Dagger dagger = Dagger::no; // replaces K by its adjoint. To reduce M^dagger x = b, pass the adjoint action instead
  // Earlier solutions of the system that is iterated on, or of the second of two passes. Not for Route::normal_error.
  History* history = nullptr;
  bool guess_from_history = false;
  std::optional<History::Keep> keep_in_history = {};
};

// What it allocates outside the solver. `whole` says that x and b have both parities.
OtherVectors other_vectors(const Problem& problem, const SolverSettings& settings, bool whole);

// The report, and the stopping rule, concern the equation in K: K x = b or K^dagger K x = b, and on the normal route
// K^dagger K x = K^dagger b. A batch too large for the device is solved in parts, and each as solve_fastest.
// Collective.
SolveReport solve_dirac(const DiracOperator& action, Field& x, const Field& b, const Problem& problem,
                        const SolverSettings& settings, Guess guess = Guess::zero);

} // namespace quiver
