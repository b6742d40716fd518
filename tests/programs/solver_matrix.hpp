// The cases of the invert programs' --enable-testing: action x solver x solve and solution type x sloppy precision.
#pragma once

#include "programs/options.hpp"

namespace quiver::programs {

struct SolverCase {
  std::string name;
  Parameters parameters;
};

// Unless the options say otherwise, solves are in double precision, to 1e-10. Throws if they leave no case.
std::vector<SolverCase> solver_matrix(const Options& options);

} // namespace quiver::programs
