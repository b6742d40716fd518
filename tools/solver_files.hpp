// The files that a solver reads and writes.
#pragma once

#include "job.hpp"
#include "outputs.hpp"
#include "quarks/solver.hpp"

namespace quiver::program {

// Throws if a file does not go with the solver or the action, or if an output would replace another file of this run.
void check_files(PionRequest& pion, const GaugeInput& input);

// Takes the inputs into the solver's specification, checks their headers, and claims the solver's outputs. It is quick,
// and needs no links. Collective.
void prepare_files(PionRequest& pion, const Job& job, Outputs& outputs);

// Collective.
void save_files(const Solver& solver, const SolverFiles& files);

} // namespace quiver::program
