// Eigenpairs of a Dirac operator. K is M, or M_pc.
#pragma once

#include "eigen/request.hpp"
#include "quarks/quarks.hpp"

namespace quiver {

struct EigenSpec {
  std::optional<EvenOdd> even_odd = {}; // with a form, K is M_pc
  Dagger dagger = Dagger::no;           // replaces K by its adjoint
  bool normal = false;                  // the operator is K^dagger K
  bool singular = false;                // with `normal`: K's singular values, its right vectors and then its left ones
  bool gamma_5 = false;                 // the operator is gamma_5 K
  Format format = Format::f64;
  EigenRequest request = {};
};

Members members_of(EigenRequest& request);

// For the lowest pairs of a Hermitian positive matrix, by the form of Lanczos that suits the device. Missing the
// tolerance is no error.
EigenRequest usual_eigen_request(const Context& context, int count, double tolerance);
// With that request: for K where it is Hermitian and positive, and else for K^dagger K. Nothing is printed.
EigenSpec usual_eigen_spec(const Quarks& quarks, bool even_odd, int count, double tolerance);

// Throws if a value is out of range, or the ranks differ. Collective.
void check(EigenSpec spec, const Communicator& comm, Spelling spelling);

// For a specification that has been checked. Collective.
Eigenpairs find_eigenpairs(const Quarks& quarks, EigenSpec spec);

} // namespace quiver
