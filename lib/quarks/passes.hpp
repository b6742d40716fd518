// Solves M x = b to a tolerance on the full lattice and on each time slice.
#pragma once

#include "quarks/quarks.hpp"

namespace quiver {

// Takes the iteration's number and the largest relative residual in the batch.
using Watch = std::function<void(int, double)>;

// One that writes the residual after each iteration into the list.
inline Watch recording_in(std::vector<double>& history) {
  return [&history](int iteration, double residual) {
    if (iteration > std::ssize(history)) history.resize(iteration, residual);
  };
}
// Takes x from zero towards the solution of M x = b, on both parities. The stopping rule is for the even-odd system.
using Pass = std::function<SolveReport(Field& x, const Field& b, const Stop& stop, const Watch& watch)>;

struct Goal {
  double tolerance;
  int max_iterations;
  Guess guess;
  Watch watch; // may be empty
};

// x, b, the residual and a correction.
inline constexpr int vectors_of_passes = 4;

// A source has converged if its true residual meets both tests of remainder.hpp. The report gives |b - M x| / |b|.
// A source or a guess that is not finite throws before x changes. Collective.
SolveReport solve_to_goal(const Quarks& quarks, const Pass& pass, Field& x, const Field& b, const Goal& goal);

// For a report that has not converged. `tolerance_name` is what the user calls the tolerance.
std::string describe_failure(const SolveReport& report, double tolerance, std::string_view tolerance_name);

} // namespace quiver
