// The device memory that a job will take on each rank, before any of it is allocated. The count for a solve is the one
// by which solvers/batches.hpp cuts a batch.
#pragma once

#include "quarks/solver_spec.hpp"

namespace quiver {

// For each site, of the fields that are made from plain links: in double precision, and their copies in all formats.
double operator_bytes_per_site(const OperatorSpec& quarks);

struct SolverMemory {
  double kept;       // the hierarchy at its peak, the deflation space and the history
  double per_source; // with x and b, for as long as the iterations keep their first precision
};

// Throws if multigrid's settings do not suit the lattice.
SolverMemory solver_memory(const OperatorSpec& quarks, const SolverSpec& spec, const Lattice& lattice);

} // namespace quiver
