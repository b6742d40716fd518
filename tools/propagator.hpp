// Solves M x = b to a tolerance on the full lattice. A new method is a row in solver_table().
#pragma once

#include "quarks.hpp"
#include "solvers/settings.hpp"

namespace quiver::program {

// Takes x from zero towards the solution of M x = b, on both parities. The stopping rule is for the even-odd system.
using Inverse = std::function<SolveReport(Field& x, const Field& b, SolverSettings settings)>;

struct SolverEntry {
  std::string name;
  // Does any set-up, once for all sources. The result borrows the quarks. Collective.
  Inverse (*prepare)(const Quarks& quarks);
};

const std::vector<SolverEntry>& solver_table();

class Propagator {
public:
  // Takes the iteration's number and the largest relative residual in the batch.
  using Watcher = std::function<void(int, double)>;

  // Borrows the quarks. The request names a solver. Collective.
  Propagator(const Quarks& quarks, const SolverRequest& request);

  // The device memory of a solve, for each source and site, with `components` complex numbers in a site.
  static double bytes_per_site(int components);

  // The report's true residuals are |b - M x| / |b|, and they alone decide what has converged. No source is zero.
  // Collective.
  SolveReport solve(Field& x, const Field& b, const Watcher& watch) const;

private:
  const Quarks& quarks_;
  SolverRequest request_;
  Inverse inverse_;
};

} // namespace quiver::program
