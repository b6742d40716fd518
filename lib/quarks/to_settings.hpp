// From a SolverSpec that has been checked to what the solvers take.
#pragma once

#include "quarks/solver_spec.hpp"
#include "solvers/multi_shift.hpp"

namespace quiver {

inline constexpr int longest_restart = 512;
inline constexpr int longest_polynomial = 16;

// Without the history itself.
Problem problem_of(const SolverSpec& spec, const OperatorTraits& traits);
// Without the deflation space.
SolverSettings settings_of(const SolverSpec& spec, const OperatorTraits& traits, const Context& context);
ShiftSettings shift_settings_of(const SolverSpec& spec, const Context& context);
// A 0 for all if there are no values.
Scalars scalars_of(const std::vector<double>& values);

// Whether the matrix that is iterated on is.
bool iterates_on_hermitian(const SolverSpec& spec, const OperatorTraits& traits);

} // namespace quiver
