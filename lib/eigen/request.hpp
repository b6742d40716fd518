// Eigenpairs as a user asks for them: computed or read from a file, in a precision that suffices, saved and announced.
#pragma once

#include "eigen/eigensolver.hpp"

namespace quiver {

struct EigenRequest {
  EigenSettings settings = {};
  bool arnoldi = false;
  // The pairs are only to deflate: they return to the first format, and those of a file need not meet the tolerance.
  bool to_deflate = false;
  bool require_convergence = true; // throw if they do not converge, rather than warn
  bool announced = true;           // whether the ending is printed

  // Read the vectors, and compute only their eigenvalues. New ones are computed if these are too rough to deflate, or
  // miss a tolerance that is required.
  std::string load = {};
  std::string save = {}; // pairs that have not converged are saved only if that is allowed
  int save_bits = 64;
  Parity parity = Parity::even; // of vectors with one
};

// The work starts in the format of `like`, and goes up to double precision if the tolerance needs it. Collective.
Eigenpairs eigenpairs(const LinearOperator& matrix, const Field& like, const EigenRequest& request);

} // namespace quiver
