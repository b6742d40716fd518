#include "reference/twist.hpp"

#include "reference/clover.hpp"
#include "reference/gamma.hpp"

#include <Eigen/LU>

namespace quiver::reference {
namespace {

// A on the two spins of one block, whose gamma_5 is +1 for block 0. Rows are numbered 6 flavour + 3 spin + colour.
Eigen::MatrixXcd twisted_block(const Clover* clover, Twist twist, int flavours, Index site, int block) {
  const Square<6> c = clover != nullptr ? clover_block(*clover, site, block) : Square<6>::identity();
  Eigen::MatrixXcd a = Eigen::MatrixXcd::Zero(6 * flavours, 6 * flavours);
  for (int f = 0; f < flavours; f++)
    for (int row = 0; row < 6; row++) {
      for (int column = 0; column < 6; column++) a(6 * f + row, 6 * f + column) = c(row, column);
      a(6 * f + row, 6 * f + row) += Complex(0, f == block ? twist.mu : -twist.mu);
      if (flavours == 2) a(6 * f + row, 6 * (1 - f) + row) = -twist.epsilon;
    }
  return a;
}

} // namespace

Spinor twisted_term(const Clover* clover, Twist twist, const Spinor& psi) {
  Spinor out = clover != nullptr ? *clover * psi : psi;
  const Spinor chiral = gamma5() * psi;
#pragma omp parallel for
  for (Index site = psi.first_site(); site < psi.end_site(); site++)
    for (int f = 0; f < psi.slices; f++)
      for (int k = 0; k < 12; k++) {
        out.at(site, 0, f)[k] += times({0, f == 0 ? twist.mu : -twist.mu}, chiral.at(site, 0, f)[k]);
        if (psi.slices == 2) out.at(site, 0, f)[k] -= twist.epsilon * psi.at(site, 0, 1 - f)[k];
      }
  return out;
}

Spinor twisted_inverse(const Clover* clover, Twist twist, Spinor psi) {
#pragma omp parallel for
  for (Index site = psi.first_site(); site < psi.end_site(); site++)
    for (int block = 0; block < 2; block++) {
      Eigen::MatrixXcd b(6 * psi.slices, 1);
      for (int k = 0; k < b.rows(); k++) b(k) = psi.at(site, 2 * block, k / 6)[k % 6];
      const Eigen::MatrixXcd x = twisted_block(clover, twist, psi.slices, site, block).partialPivLu().solve(b);
      for (int k = 0; k < b.rows(); k++) psi.at(site, 2 * block, k / 6)[k % 6] = x(k);
    }
  return psi;
}

} // namespace quiver::reference
