// From an invert struct to the equation that is posed and the solver that takes it on. These throw, naming the members,
// if the struct asks for something that is not supported.
#pragma once

#include "quarks/solver_spec.hpp"

#include <quda.h>

namespace quiver::api {

struct SolveSpecs {
  OperatorSpec quarks;
  SolverSpec solver;
  double source_scale; // for the mass normalisation
};

// `quarks` is the operator that the struct describes. `has_space` says that eig_param holds a deflation space.
SolveSpecs solve_specs(const QudaInvertParam& param, OperatorSpec quarks, bool has_space);
// (offset - D D) x = b for staggered quarks, and (K^dagger K / f + offset) x = b for all others.
SolveSpecs shifted_specs(QudaInvertParam param, OperatorSpec quarks);

// Throws unless multigrid works for this operator.
void require_coarsenable(const QudaInvertParam& param, const OperatorSpec& quarks);

} // namespace quiver::api
