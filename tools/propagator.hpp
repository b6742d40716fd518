// Solves M x = b to a tolerance on the full lattice. A new method is a row in solver_table().
#pragma once

#include "quarks.hpp"
#include "quarks/inverse.hpp"

namespace quiver::program {

struct PreparedSolver {
  Inverse inverse;
  std::string settings = {}; // what a set-up has chosen, in JSON
  // Writes the files that the request names. Collective.
  std::function<void()> save = [] {};
};

struct SolverEntry {
  std::string name;
  int vectors; // its memory for each source, in double-precision vectors of one parity
  // Does any set-up, once for all sources. The result borrows the quarks. Collective.
  PreparedSolver (*prepare)(const Quarks& quarks, const SolverRequest& request);
};

const std::vector<SolverEntry>& solver_table();

class Propagator {
public:
  // Takes the iteration's number and the largest relative residual in the batch.
  using Watcher = std::function<void(int, double)>;

  // Borrows the quarks. The request names a solver. Collective.
  Propagator(const Quarks& quarks, const SolverRequest& request);

  // The device memory of a solve, for each source and site, with `components` complex numbers in a site.
  static double bytes_per_site(const std::string& solver, int components);

  // As solve_to_goal. x and b are four-dimensional; with a fifth dimension, the residuals are those of the whole
  // system.
  SolveReport solve(Field& x, const Field& b, const Watcher& watch) const;

  [[nodiscard]] const PreparedSolver& solver() const { return solver_; }

private:
  const Quarks& quarks_;
  SolverRequest request_;
  PreparedSolver solver_;
};

} // namespace quiver::program
