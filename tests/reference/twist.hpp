// The site term of twisted quarks, A = C + i mu gamma_5 tau_3 - epsilon tau_1, in the DeGrand-Rossi basis. The tau act
// on the two slices of a doublet; a singlet has one slice, and tau_3 = 1. Without a clover term C is 1.
#pragma once

#include "reference/fields.hpp"

namespace quiver::reference {

// With any factor of 2 kappa in them.
struct Twist {
  double mu;
  double epsilon = 0;
};

Spinor twisted_term(const Clover* clover, Twist twist, const Spinor& psi);
Spinor twisted_inverse(const Clover* clover, Twist twist, Spinor psi);

} // namespace quiver::reference
