#include "reference/hop.hpp"

namespace quiver::reference {
namespace {

// A matrix with one entry in each row, as every gamma matrix has.
struct Monomial {
  std::array<int, 4> column{};
  std::array<Complex, 4> value{};

  explicit Monomial(const SpinMatrix& matrix) {
    for (int r = 0; r < 4; r++)
      for (int c = 0; c < 4; c++)
        if (matrix(r, c) != 0.0) {
          column[r] = c;
          value[r] = matrix(r, c);
        }
  }
};

// Calls add(sum, link, neighbour, mu, sign) for the eight legs of each site. The link carries the neighbour to the
// site.
template <class Add>
Spinor sum_over_legs(const Links& links, const Spinor& psi, int spins, int length, const Add& add) {
  const Lattice& lattice = links.lattice;
  if (psi.lattice != lattice || psi.spins != spins)
    throw std::invalid_argument("this hop needs a spinor with " + std::to_string(spins) +
                                " spins on the links' lattice");
  Spinor out(lattice, neighbours_of(psi.sites), spins, psi.slices);
#pragma omp parallel for
  for (Index site = out.first_site(); site < out.end_site(); site++) {
    const Coords x = lattice.coords(site);
    for (int mu = 0; mu < 4; mu++) {
      const Coords ahead = lattice.shift(x, mu, length);
      const Coords behind = lattice.shift(x, mu, -length);
      for (int s = 0; s < psi.slices; s++) {
        add(out.at(site, 0, s), links(x, mu), psi.at(lattice.site(ahead), 0, s), mu, 1.0);
        add(out.at(site, 0, s), adjoint(links(behind, mu)), psi.at(lattice.site(behind), 0, s), mu, -1.0);
      }
    }
  }
  return out;
}

} // namespace

Spinor wilson_hop(const Links& links, const Spinor& psi, QudaDagType dagger, QudaGammaBasis basis) {
  std::vector<Monomial> gammas;
  gammas.reserve(4);
  for (int mu = 0; mu < 4; mu++) gammas.emplace_back((dagger == QUDA_DAG_YES ? -1.0 : 1.0) * gamma(mu, basis));
  return sum_over_legs(links, psi, 4, 1,
                       [&](Complex* sum, const ColourMatrix& u, const Complex* in, int mu, double sign) {
                         const std::array moved{u * in, u * (in + 3), u * (in + 6), u * (in + 9)};
                         const Monomial& g = gammas[mu];
                         for (int r = 0; r < 4; r++)
                           for (int c = 0; c < 3; c++)
                             sum[3 * r + c] += moved[r][c] - sign * times(g.value[r], moved[g.column[r]][c]);
                       });
}

Spinor staggered_hop(const Links& links, const Spinor& psi, int length) {
  return sum_over_legs(links, psi, 1, length,
                       [](Complex* sum, const ColourMatrix& u, const Complex* in, int, double sign) {
                         const auto moved = u * in;
                         for (int c = 0; c < 3; c++) sum[c] += sign * moved[c];
                       });
}

Spinor laplace_hop(const Links& links, const Spinor& psi, int dimensions) {
  return sum_over_legs(links, psi, 1, 1, [&](Complex* sum, const ColourMatrix& u, const Complex* in, int mu, double) {
    const auto moved = u * in;
    for (int c = 0; c < 3 && mu < dimensions; c++) sum[c] += moved[c];
  });
}

} // namespace quiver::reference
