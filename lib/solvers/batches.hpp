// A batch too large for the device is solved in parts. Their size follows from the device's total memory, never from
// what is free, so that it is the same in every run.
#pragma once

#include "fields/field.hpp"
#include "solvers/settings.hpp"

namespace quiver {

// The work of block CG grows with the square of its size.
inline constexpr int largest_block = 16;

// How many right-hand sides like these can be solved at once, if `held` more vectors like them stay on the device
// throughout, and `own` more for each one that is being solved. At least 1. Collective.
int largest_batch(const Field& like, const SolverSettings& settings, int held, int own);

// The values for a part of a batch.
Scalars slice(const Scalars& values, int first, int count);

// Calls `solve_part` on equal parts of the batch x, with the settings for each, and joins the reports. Collective.
SolveReport in_batches(const Field& x, const SolverSettings& settings,
                       const std::function<SolveReport(int first, int count, const SolverSettings&)>& solve_part);

} // namespace quiver
