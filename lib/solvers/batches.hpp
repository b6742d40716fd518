// A batch too large for the device is solved in parts. Their size follows from the device's total memory, never from
// what is free, so that it is the same in every run.
#pragma once

#include "fields/field.hpp"
#include "solvers/settings.hpp"

namespace quiver {

// The work of block CG grows with the square of its size.
inline constexpr int largest_block = 16;

// These two give at least 1, and at most QUDA_MAX_MULTI_RHS. Collective.
// How many sources like these, with their solutions, may be on the device at once and leave room to solve.
int most_resident(const Field& like);
// How many systems can be solved at once, by iterating on vectors like these, beside `held` bytes of other vectors.
int largest_batch(const Field& like, const SolverSettings& settings, std::size_t held);

// The values for a part of a batch.
Scalars slice(const Scalars& values, int first, int count);

// Calls `work` on the fewest parts, of nearly equal size, that have no more than `most` members. An error is told which
// part it concerns.
void in_parts(int count, int most, const std::function<void(int first, int count)>& work);

// The same with the settings for each part, joining the reports.
SolveReport in_parts(int count, int most, const SolverSettings& settings,
                     const std::function<SolveReport(int first, int count, const SolverSettings&)>& solve_part);

} // namespace quiver
