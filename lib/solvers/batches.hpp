// A batch too large for the device is solved in parts. Their size follows from the device's total memory and from
// the library's own count of the bytes that its objects have asked for: links and their copies, clover terms,
// hierarchies, deflation spaces, histories and vectors. It never follows from what the device has free, so it is the
// same in every run.
#pragma once

#include "fields/field.hpp"
#include "solvers/settings.hpp"

namespace quiver {

// Vectors that a solve will allocate outside the solver.
struct OtherVectors {
  int each = 0; // for each source
  int in_all = 0;
};

// What a solve allocates for each source, if it iterates on vectors like these with its work vectors in this format.
double bytes_per_source(const Field& like, const SolverSettings& settings, const OtherVectors& others, Format work);

// What is left of the device's total memory, on the rank that has least. Collective.
double room_on_all_ranks(const Field& like);

// These two give at least 1, and at most QUDA_MAX_MULTI_RHS. Collective.
// How many sources like these, with their solutions, may be on the device at once and leave room to solve.
int most_resident(const Field& like);
// How many systems can be solved at once, by iterating on vectors like these.
int largest_batch(const Field& like, const SolverSettings& settings, const OtherVectors& others = {});

// GCR's, for this batch of residuals. It is less than asked if the precision has risen and memory is short. Collective.
int restart_length(const Field& r, const SolverSettings& settings);

// The values for a part of a batch.
Scalars slice(const Scalars& values, int first, int count);

// Calls `work` on the fewest parts, of nearly equal size, that have no more than `most` members. An error is told which
// part it concerns.
void in_parts(int count, int most, const std::function<void(int first, int count)>& work);

// The same with the settings for each part, joining the reports.
SolveReport in_parts(int count, int most, const SolverSettings& settings,
                     const std::function<SolveReport(int first, int count, const SolverSettings&)>& solve_part);

} // namespace quiver
