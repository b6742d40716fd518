// Euclidean gamma matrices in the four bases of the C API. Directions count from 0, and gamma_5 is the product of all
// four in the order x, y, z, t.
#pragma once

#include "reference/fields.hpp"

#include <enum_quda.h>

namespace quiver::reference {

inline constexpr QudaGammaBasis degrand_rossi = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
inline constexpr std::array gamma_bases{degrand_rossi, QUDA_UKQCD_GAMMA_BASIS, QUDA_CHIRAL_GAMMA_BASIS,
                                        QUDA_DIRAC_PAULI_GAMMA_BASIS};

SpinMatrix gamma(int mu, QudaGammaBasis basis = degrand_rossi);
SpinMatrix gamma5(QudaGammaBasis basis = degrand_rossi);

// The matrix that takes components in one basis to components in another.
SpinMatrix basis_change(QudaGammaBasis to, QudaGammaBasis from);
// Leaves a staggered field as it is.
Spinor change_basis(Spinor psi, QudaGammaBasis to, QudaGammaBasis from);

Spinor operator*(const SpinMatrix& matrix, Spinor psi);

} // namespace quiver::reference
