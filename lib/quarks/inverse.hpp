// Solves M x = b to a tolerance on the full lattice and on each time slice, with settings that suit each method.
#pragma once

#include "quarks/quarks.hpp"
#include "solvers/settings.hpp"

namespace quiver {

namespace mg {
class Multigrid;
}
class Wilson;

// Takes x from zero towards the solution of M x = b, on both parities. The stopping rule is for the even-odd system.
using Inverse = std::function<SolveReport(Field& x, const Field& b, SolverSettings settings)>;

// Both borrow the action. `sloppy` is the format of the iterations, if the method is not to choose it.
Inverse krylov_inverse(const DiracOperator& action, Method method, std::optional<Format> sloppy = {});
Inverse multigrid_inverse(const Wilson& action, std::shared_ptr<mg::Multigrid> multigrid,
                          std::optional<Format> sloppy = {});

struct Goal {
  double tolerance;
  int max_iterations;
  // Takes the iteration's number and the largest relative residual in the batch.
  std::function<void(int, double)> watch = [](int, double) {};
};

// A source has converged if its true residual meets both tests of remainder.hpp. The report gives |b - M x| / |b|, and
// the caller tells the user of a failure. A source that is not finite throws before x changes. Collective.
SolveReport solve_to_goal(const Quarks& quarks, const Inverse& inverse, Field& x, const Field& b, const Goal& goal);

// For a report that has not converged. `tolerance_name` is what the user calls the tolerance.
std::string describe_failure(const SolveReport& report, double tolerance, std::string_view tolerance_name);

} // namespace quiver
