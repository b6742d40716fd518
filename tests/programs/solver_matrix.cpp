#include "programs/solver_matrix.hpp"

#include "reference/terms.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace quiver::programs {
namespace {

struct System {
  QudaSolveType solve;
  QudaSolutionType solution;
  bool shifted = false;
};

bool needs_hermitian(QudaInverterType solver) {
  return solver == QUDA_CG_INVERTER || solver == QUDA_PCG_INVERTER || solver == QUDA_CA_CG_INVERTER;
}

bool forms_normal_equations(QudaInverterType solver) {
  return solver == QUDA_CGNE_INVERTER || solver == QUDA_CGNR_INVERTER || solver == QUDA_CA_CGNE_INVERTER ||
         solver == QUDA_CA_CGNR_INVERTER;
}

std::vector<System> wilson_systems(QudaInverterType solver) {
  if (!needs_hermitian(solver))
    return {{QUDA_DIRECT_SOLVE, QUDA_MAT_SOLUTION},
            {QUDA_DIRECT_SOLVE, QUDA_MATDAG_MAT_SOLUTION},
            {QUDA_DIRECT_PC_SOLVE, QUDA_MAT_SOLUTION},
            {QUDA_DIRECT_PC_SOLVE, QUDA_MATPC_SOLUTION},
            {QUDA_DIRECT_PC_SOLVE, QUDA_MATPCDAG_MATPC_SOLUTION}};
  return {{QUDA_NORMOP_SOLVE, QUDA_MAT_SOLUTION},
          {QUDA_NORMOP_SOLVE, QUDA_MATDAG_MAT_SOLUTION},
          {QUDA_NORMOP_PC_SOLVE, QUDA_MAT_SOLUTION},
          {QUDA_NORMOP_PC_SOLVE, QUDA_MATPC_SOLUTION},
          {QUDA_NORMOP_PC_SOLVE, QUDA_MATPCDAG_MATPC_SOLUTION},
          {QUDA_NORMERR_SOLVE, QUDA_MAT_SOLUTION},
          {QUDA_NORMERR_PC_SOLVE, QUDA_MAT_SOLUTION},
          {QUDA_NORMERR_PC_SOLVE, QUDA_MATPC_SOLUTION},
          {QUDA_NORMOP_SOLVE, QUDA_MATDAG_MAT_SOLUTION, true},
          {QUDA_NORMOP_PC_SOLVE, QUDA_MATPCDAG_MATPC_SOLUTION, true}};
}

// The even-odd operator is Hermitian and positive already. The full one has its spectrum along the imaginary axis,
// which suits only the normal equations.
std::vector<System> staggered_systems(QudaInverterType solver) {
  if (forms_normal_equations(solver)) return {{QUDA_DIRECT_SOLVE, QUDA_MAT_SOLUTION}};
  std::vector<System> systems{{QUDA_DIRECT_PC_SOLVE, QUDA_MAT_SOLUTION},
                              {QUDA_DIRECT_PC_SOLVE, QUDA_MATPC_SOLUTION},
                              {QUDA_DIRECT_PC_SOLVE, QUDA_MATPC_SOLUTION, true}};
  if (needs_hermitian(solver))
    systems.insert(systems.end(),
                   {{QUDA_NORMOP_SOLVE, QUDA_MAT_SOLUTION}, {QUDA_NORMOP_SOLVE, QUDA_MATDAG_MAT_SOLUTION}});
  return systems;
}

std::vector<System> systems_for(const Options& options, QudaInverterType solver) {
  const QudaInvertParam& chosen = options.parameters.invert;
  std::vector<System> systems = reference::is_staggered(chosen) ? staggered_systems(solver) : wilson_systems(solver);
  if (chosen.dslash_type == QUDA_LAPLACE_DSLASH && needs_hermitian(solver))
    systems.insert(systems.end(), {{QUDA_DIRECT_SOLVE, QUDA_MAT_SOLUTION}, {QUDA_DIRECT_PC_SOLVE, QUDA_MAT_SOLUTION}});
  std::erase_if(systems, [&](const System& system) {
    return (system.shifted && solver != QUDA_CG_INVERTER) ||
           (options.given("--multishift") && system.shifted != (chosen.num_offset > 0)) ||
           (options.given("--solve-type") && system.solve != chosen.solve_type) ||
           (options.given("--solution-type") && system.solution != chosen.solution_type);
  });
  return systems;
}

} // namespace

std::vector<SolverCase> solver_matrix(const Options& options) {
  const QudaInvertParam& chosen = options.parameters.invert;
  Parameters parameters = options.parameters;
  QudaInvertParam& p = parameters.invert;
  if (!options.given("--prec")) p.cuda_prec = QUDA_DOUBLE_PRECISION;
  if (!options.given("--tol")) p.tol = p.cuda_prec == QUDA_DOUBLE_PRECISION ? 1e-10 : 1e-5;
  if (!options.given("--niter")) p.maxiter = 20000;

  std::vector sloppy_precisions{QUDA_DOUBLE_PRECISION, QUDA_SINGLE_PRECISION, QUDA_HALF_PRECISION};
  std::erase_if(sloppy_precisions, [&](QudaPrecision sloppy) { return sloppy > p.cuda_prec; });
  std::vector methods{QUDA_CG_INVERTER,        QUDA_PCG_INVERTER,     QUDA_CA_CG_INVERTER,   QUDA_CGNE_INVERTER,
                      QUDA_CGNR_INVERTER,      QUDA_CA_CGNE_INVERTER, QUDA_CA_CGNR_INVERTER, QUDA_BICGSTAB_INVERTER,
                      QUDA_BICGSTABL_INVERTER, QUDA_GCR_INVERTER,     QUDA_CA_GCR_INVERTER,  QUDA_MR_INVERTER};
  // The spectrum of a domain-wall operator surrounds the origin, so only its normal equations suit Krylov methods.
  if (reference::is_domain_wall(p))
    std::erase_if(methods, [](QudaInverterType m) { return !needs_hermitian(m) && !forms_normal_equations(m); });

  std::vector<SolverCase> cases;
  for (const QudaDslashType action : options.action_axis())
    for (const QudaInverterType solver : options.axis("--inv-type", chosen.inv_type, methods))
      for (const System& system : systems_for(options, solver))
        for (const QudaPrecision sloppy : options.axis("--prec-sloppy", chosen.cuda_prec_sloppy, sloppy_precisions)) {
          p.dslash_type = action;
          p.inv_type = solver;
          p.solve_type = system.solve;
          p.solution_type = system.solution;
          p.cuda_prec_sloppy = sloppy;
          if (!options.given("--multishift")) p.num_offset = system.shifted ? 5 : 0;
          cases.push_back({fmt::format("{}_{}_{}_{}_{}{}", spell(actions, action), spell(solvers, solver),
                                       spell(solve_types, system.solve), spell(solution_types, system.solution),
                                       spell(precisions, sloppy), system.shifted ? "_shifted" : ""),
                           parameters});
        }
  if (cases.empty())
    throw std::invalid_argument("no case of the test matrix has this solver, solve type and solution type together");
  return cases;
}

} // namespace quiver::programs
