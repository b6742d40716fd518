// The operators of domain-wall quarks that act along the fifth dimension, in the DeGrand-Rossi basis. Each is a dense
// Ls x Ls matrix for each chirality.
//
// H psi(s) = P_- psi(s + 1) + P_+ psi(s - 1), and a hop across the wall is multiplied by -mass.
#pragma once

#include "reference/fields.hpp"

#include <enum_quda.h>

namespace quiver::reference {

// u_s + v_s H: the coefficients take the index of the output slice.
struct Fifth {
  double mass;
  std::vector<Complex> u, v;
};

Spinor fifth_term(const Fifth& term, const Spinor& psi, QudaDagType dagger = QUDA_DAG_NO);
Spinor fifth_inverse(const Fifth& term, const Spinor& psi, QudaDagType dagger = QUDA_DAG_NO);

} // namespace quiver::reference
