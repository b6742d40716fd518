#include "propagator.hpp"

#include "core/error.hpp"
#include "multigrid_solver.hpp"

namespace quiver::program {
namespace {

template <Method method> PreparedSolver by_krylov(const Quarks& quarks, const SolverRequest& request) {
  return {krylov_inverse(*quarks.action, method, request.sloppy)};
}

const SolverEntry& entry_for(const std::string& name) {
  const auto solver = std::ranges::find(solver_table(), name, &SolverEntry::name);
  require(solver != solver_table().end(), "there is no solver '{}'", name);
  return *solver;
}

} // namespace

const std::vector<SolverEntry>& solver_table() {
  static const std::vector<SolverEntry> table{
      {"cg", 10, by_krylov<Method::cg>},
      {"bicgstab", 10, by_krylov<Method::bicgstab>},
      {"block-cg", 10, by_krylov<Method::block_cg>},
      {std::string(multigrid_name), 20, prepare_multigrid},
  };
  return table;
}

Propagator::Propagator(const Quarks& quarks, const SolverRequest& request)
    : quarks_(quarks), request_(request), solver_(entry_for(request.name).prepare(quarks, request)) {}

// Four vectors of both parities here, and the solver's.
double Propagator::bytes_per_site(const std::string& solver, int components) {
  return (4 + entry_for(solver).vectors / 2.0) * components * 2 * sizeof(double);
}

SolveReport Propagator::solve(Field& x, const Field& b, const Watcher& watch) const {
  const Goal goal{request_.tolerance, request_.max_iterations, watch};
  if (!quarks_.walls) return solve_to_goal(quarks_, solver_.inverse, x, b, goal);
  const Field source = quarks_.walls->source_for(b);
  Field psi = source.like();
  SolveReport report = solve_to_goal(quarks_, solver_.inverse, psi, source, goal);
  x = quarks_.walls->solution_of(psi);
  return report;
}

} // namespace quiver::program
