#include "reference/clover.hpp"

#include "reference/gamma.hpp"
#include "reference/gauge.hpp"

#include <Eigen/LU>

#include <algorithm>

namespace quiver::reference {
namespace {

using Block = Square<6>;
using EigenBlock = Eigen::Matrix<Complex, 6, 6, Eigen::RowMajor>;

// Blocks are numbered 2 * site + chirality.
Block unpack(const Clover& clover, Index number) {
  const double* next = &clover.values[36 * number];
  Block block;
  for (int k = 0; k < 6; k++) block(k, k) = *next++;
  for (int column = 0; column < 6; column++)
    for (int row = column + 1; row < 6; row++, next += 2) {
      block(row, column) = {next[0], next[1]};
      block(column, row) = {next[0], -next[1]};
    }
  return block;
}

void pack(Clover& clover, Index number, const Block& block) {
  double* next = &clover.values[36 * number];
  for (int k = 0; k < 6; k++) *next++ = block(k, k).real();
  for (int column = 0; column < 6; column++)
    for (int row = column + 1; row < 6; row++) {
      *next++ = block(row, column).real();
      *next++ = block(row, column).imag();
    }
}

Eigen::PartialPivLU<EigenBlock> factorise(const Block& block) {
  return Eigen::PartialPivLU<EigenBlock>(EigenBlock(block.entries.data()));
}

ColourMatrix field_strength(const Links& u, const Coords& x, int mu, int nu) {
  const ColourMatrix q = square_loop(u, x, mu, 1, nu, 1) + square_loop(u, x, nu, 1, mu, -1) +
                         square_loop(u, x, mu, -1, nu, -1) + square_loop(u, x, nu, -1, mu, 1);
  return 0.125 * (q - adjoint(q));
}

struct Plane {
  int mu, nu;
  SpinMatrix spin;
};

} // namespace

Clover compute_clover(const Links& links, double coefficient) {
  return compute_clover(links, coefficient, coefficient);
}

Clover compute_clover(const Links& links, double temporal, double spatial) {
  std::vector<Plane> planes;
  for (int mu = 0; mu < 4; mu++)
    for (int nu = mu + 1; nu < 4; nu++)
      planes.push_back({mu, nu, -(nu == 3 ? temporal : spatial) * gamma(mu) * gamma(nu)});

  Clover clover(links.lattice);
#pragma omp parallel for
  for (Index site = 0; site < links.lattice.volume(); site++) {
    std::array blocks{Block::identity(), Block::identity()};
    for (const Plane& plane : planes) {
      const ColourMatrix f = field_strength(links, links.lattice.coords(site), plane.mu, plane.nu);
      for (int b = 0; b < 2; b++)
        for (int r = 0; r < 6; r++)
          for (int c = 0; c < 6; c++)
            blocks[b](r, c) += times(plane.spin(2 * b + r / 3, 2 * b + c / 3), f(r % 3, c % 3));
    }
    for (int b = 0; b < 2; b++) pack(clover, 2 * site + b, blocks[b]);
  }
  return clover;
}

Square<6> clover_block(const Clover& clover, Index site, int block) { return unpack(clover, 2 * site + block); }

Clover inverse(Clover clover) {
#pragma omp parallel for
  for (Index number = 0; number < 2 * clover.lattice.volume(); number++) {
    Block result;
    EigenBlock::Map(result.entries.data()) = factorise(unpack(clover, number)).inverse();
    pack(clover, number, result);
  }
  return clover;
}

std::array<double, 2> trace_log(const Clover& clover) {
  double even = 0;
  double odd = 0;
#pragma omp parallel for reduction(+ : even, odd)
  for (Index number = 0; number < 2 * clover.lattice.volume(); number++)
    (number < clover.lattice.volume() ? even : odd) +=
        std::log(std::abs(factorise(unpack(clover, number)).determinant()));
  return {even, odd};
}

Spinor operator*(const Clover& clover, Spinor psi) {
  if (psi.lattice != clover.lattice || psi.spins != 4)
    throw std::invalid_argument("the clover term needs a spinor with four spins on its own lattice");
#pragma omp parallel for
  for (Index site = psi.first_site(); site < psi.end_site(); site++)
    for (int s = 0; s < psi.slices; s++)
      for (int b = 0; b < 2; b++) {
        const auto product = unpack(clover, 2 * site + b) * psi.at(site, 2 * b, s);
        std::copy(product.begin(), product.end(), psi.at(site, 2 * b, s));
      }
  return psi;
}

} // namespace quiver::reference
