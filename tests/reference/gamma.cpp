#include "reference/gamma.hpp"

#include <algorithm>
#include <cmath>

namespace quiver::reference {
namespace {

using SpinBlock = Square<2>;

constexpr Complex i{0, 1};
const std::array<SpinBlock, 3> pauli{{{{0, 1, 1, 0}}, {{0, -i, i, 0}}, {{1, 0, 0, -1}}}};

// [a b; c d], with each number standing for that multiple of `block`.
SpinMatrix blocks(const SpinBlock& abcd, const SpinBlock& block) {
  SpinMatrix matrix;
  for (int r = 0; r < 4; r++)
    for (int c = 0; c < 4; c++) matrix(r, c) = abcd(r / 2, c / 2) * block(r % 2, c % 2);
  return matrix;
}

// gamma_k = sign_k [0 i sigma_k; -i sigma_k 0] in space; gamma_t has multiples of 1 as its blocks.
struct Basis {
  std::array<double, 3> sign;
  SpinBlock time;
  SpinMatrix from_degrand_rossi;
};

Basis describe(QudaGammaBasis basis) {
  const SpinMatrix to_ukqcd = std::sqrt(0.5) * SpinMatrix{{0, 1, 0, 1, -1, 0, -1, 0, 0, 1, 0, -1, -1, 0, 1, 0}};
  const SpinMatrix to_chiral{{0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0}};
  const SpinMatrix ukqcd_to_dirac_pauli = blocks({{-1, 0, 0, 1}}, SpinBlock::identity());
  switch (basis) {
  case QUDA_DEGRAND_ROSSI_GAMMA_BASIS: return {{1, -1, 1}, {{0, 1, 1, 0}}, SpinMatrix::identity()};
  case QUDA_UKQCD_GAMMA_BASIS: return {{1, 1, 1}, {{1, 0, 0, -1}}, to_ukqcd};
  case QUDA_CHIRAL_GAMMA_BASIS: return {{-1, -1, -1}, {{0, -1, -1, 0}}, to_chiral};
  case QUDA_DIRAC_PAULI_GAMMA_BASIS: return {{-1, -1, -1}, {{1, 0, 0, -1}}, ukqcd_to_dirac_pauli * to_ukqcd};
  default: throw std::invalid_argument("the host reference has no gamma basis " + std::to_string(basis));
  }
}

} // namespace

SpinMatrix gamma(int mu, QudaGammaBasis basis) {
  const Basis b = describe(basis);
  return mu == 3 ? blocks(b.time, SpinBlock::identity()) : b.sign.at(mu) * blocks({{0, i, -i, 0}}, pauli.at(mu));
}

SpinMatrix gamma5(QudaGammaBasis basis) {
  return gamma(0, basis) * gamma(1, basis) * gamma(2, basis) * gamma(3, basis);
}

SpinMatrix basis_change(QudaGammaBasis to, QudaGammaBasis from) {
  return describe(to).from_degrand_rossi * adjoint(describe(from).from_degrand_rossi);
}

Spinor change_basis(Spinor psi, QudaGammaBasis to, QudaGammaBasis from) {
  if (to == from || psi.spins == 1) return psi;
  return basis_change(to, from) * std::move(psi);
}

Spinor operator*(const SpinMatrix& matrix, Spinor psi) {
  if (psi.spins != 4) throw std::invalid_argument("a spin matrix needs a spinor with four spins");
#pragma omp parallel for
  for (Index site = psi.first_site(); site < psi.end_site(); site++)
    for (int slice = 0; slice < psi.slices; slice++) {
      std::array<Complex, 12> result{};
      for (int r = 0; r < 4; r++)
        for (int s = 0; s < 4; s++)
          for (int c = 0; c < 3; c++) result[3 * r + c] += times(matrix(r, s), psi.at(site, s, slice)[c]);
      std::copy(result.begin(), result.end(), psi.at(site, 0, slice));
    }
  return psi;
}

} // namespace quiver::reference
