#include "reference/gauge.hpp"

#include <algorithm>

namespace quiver::reference {
namespace {

// Replaces each link by change(link, x, mu).
template <class Change> Links transform(Links links, const Change& change) {
#pragma omp parallel for
  for (Index site = 0; site < links.lattice.volume(); site++) {
    const Coords x = links.lattice.coords(site);
    for (int mu = 0; mu < 4; mu++) links(x, mu) = change(links(x, mu), x, mu);
  }
  return links;
}

// The link that leaves x forwards or backwards along mu. Moves x to its other end.
ColourMatrix walk(const Links& links, Coords& x, int mu, int step) {
  const Coords start = x;
  x = links.lattice.shift(x, mu, step);
  return step > 0 ? links(start, mu) : adjoint(links(x, mu));
}

void normalise_row(ColourMatrix& m, int row) {
  const double length = std::sqrt(std::norm(m(row, 0)) + std::norm(m(row, 1)) + std::norm(m(row, 2)));
  for (int c = 0; c < 3; c++) m(row, c) /= length;
}

} // namespace

// Gram-Schmidt on two rows, twice in case they were nearly parallel. Their cross product fixes the third.
ColourMatrix special_unitary(ColourMatrix m) {
  normalise_row(m, 0);
  for (int pass = 0; pass < 2; pass++) {
    Complex overlap = 0;
    for (int c = 0; c < 3; c++) overlap += std::conj(m(0, c)) * m(1, c);
    for (int c = 0; c < 3; c++) m(1, c) -= overlap * m(0, c);
    normalise_row(m, 1);
  }
  for (int c = 0; c < 3; c++)
    m(2, c) = std::conj(m(0, (c + 1) % 3) * m(1, (c + 2) % 3) - m(0, (c + 2) % 3) * m(1, (c + 1) % 3));
  return m;
}

Links reunitarise(Links links) {
  return transform(std::move(links), [](const ColourMatrix& u, const Coords&, int) {
    return u.entries == ColourMatrix().entries ? u : special_unitary(u);
  });
}

Links with_anisotropy(Links links, double xi) {
  return transform(std::move(links),
                   [&](const ColourMatrix& u, const Coords&, int mu) { return mu < 3 ? 1 / xi * u : u; });
}

Links with_time_boundary(Links links, int sign) {
  const int last = links.lattice.extents()[3] - 1;
  return transform(std::move(links), [&](const ColourMatrix& u, const Coords& x, int mu) {
    return mu == 3 && x[3] == last ? Complex(sign) * u : u;
  });
}

Links with_staggered_phases(Links links) {
  return transform(std::move(links), [](const ColourMatrix& u, const Coords& x, int mu) {
    const std::array exponent{x[3], x[3] + x[0], x[3] + x[0] + x[1], 0};
    return exponent[mu] % 2 != 0 ? -1.0 * u : u;
  });
}

Links long_links(const Links& links, double coefficient) {
  return transform(links, [&](const ColourMatrix& u, const Coords& x, int mu) {
    return coefficient * u * links(links.lattice.shift(x, mu, 1), mu) * links(links.lattice.shift(x, mu, 2), mu);
  });
}

Links rotate(const Rotation& g, Links links, int length) {
  const Lattice lattice = links.lattice;
  return transform(std::move(links), [&](const ColourMatrix& u, const Coords& x, int mu) {
    return g[lattice.site(x)] * u * adjoint(g[lattice.site(lattice.shift(x, mu, length))]);
  });
}

Spinor rotate(const Rotation& g, Spinor psi) {
#pragma omp parallel for
  for (Index site = psi.first_site(); site < psi.end_site(); site++)
    for (int s = 0; s < psi.slices; s++)
      for (int spin = 0; spin < psi.spins; spin++) {
        const auto rotated = g[site] * psi.at(site, spin, s);
        std::copy(rotated.begin(), rotated.end(), psi.at(site, spin, s));
      }
  return psi;
}

ColourMatrix square_loop(const Links& links, const Coords& x, int mu, int a, int nu, int b) {
  Coords y = x;
  ColourMatrix product = walk(links, y, mu, a);
  product = product * walk(links, y, nu, b);
  product = product * walk(links, y, mu, -a);
  return product * walk(links, y, nu, -b);
}

std::array<double, 3> plaquette(const Links& links) {
  double spatial = 0;
  double temporal = 0;
#pragma omp parallel for reduction(+ : spatial, temporal)
  for (Index site = 0; site < links.lattice.volume(); site++)
    for (int nu = 1; nu < 4; nu++)
      for (int mu = 0; mu < nu; mu++)
        (nu == 3 ? temporal : spatial) += trace(square_loop(links, links.lattice.coords(site), mu, 1, nu, 1)).real();
  const double count = 9.0 * static_cast<double>(links.lattice.volume());
  return {(spatial + temporal) / (2 * count), spatial / count, temporal / count};
}

} // namespace quiver::reference
