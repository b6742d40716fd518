// --solver mg, and its files.
#pragma once

#include "job.hpp"
#include "multigrid/multigrid.hpp"
#include "outputs.hpp"
#include "propagator.hpp"

namespace quiver::program {

inline constexpr std::string_view multigrid_name = "mg";

// Throws if the options of multigrid, the solver and the action do not go together.
void check_multigrid_options(const SolverRequest& solver, const ActionEntry& action);

// Checks the settings and the header of the vector file, claims the outputs, and gives the device memory that a site
// takes. It is quick, and needs no links. Collective.
double plan_multigrid(const Job& job, const MultigridRequest& request, Outputs& outputs);

PreparedSolver prepare_multigrid(const Quarks& quarks, const SolverRequest& request);

} // namespace quiver::program
