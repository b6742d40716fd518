#include "reference/fifth.hpp"

#include <Eigen/LU>

namespace quiver::reference {
namespace {

// Spins 0 and 1 have gamma_5 = +1, and are chirality 0.
Eigen::MatrixXcd fifth_matrix(const Fifth& term, int chirality, QudaDagType dagger) {
  const auto ls = static_cast<int>(term.u.size());
  Eigen::MatrixXcd m = Eigen::MatrixXcd::Zero(ls, ls);
  for (int s = 0; s < ls; s++) {
    const int from = chirality == 0 ? s - 1 : s + 1;
    m(s, s) += term.u[s];
    m(s, (from + ls) % ls) += term.v[s] * (from < 0 || from == ls ? -term.mass : 1.0);
  }
  if (dagger == QUDA_DAG_YES) m.adjointInPlace();
  return m;
}

Spinor along_fifth(const Fifth& term, const Spinor& psi, QudaDagType dagger, bool inverted) {
  if (psi.spins != 4 || psi.slices != std::ssize(term.u))
    throw std::invalid_argument("a fifth-dimension term needs a spinor with four spins and Ls slices");
  Spinor out(psi.lattice, psi.sites, 4, psi.slices);
  for (int chirality = 0; chirality < 2; chirality++) {
    Eigen::MatrixXcd m = fifth_matrix(term, chirality, dagger);
    if (inverted) m = m.partialPivLu().solve(Eigen::MatrixXcd::Identity(psi.slices, psi.slices).eval()).eval();
#pragma omp parallel for
    for (Index site = psi.first_site(); site < psi.end_site(); site++)
      for (int s = 0; s < psi.slices; s++)
        for (int from = 0; from < psi.slices; from++)
          for (int k = 0; k < 6; k++)
            out.at(site, 2 * chirality, s)[k] += times(m(s, from), psi.at(site, 2 * chirality, from)[k]);
  }
  return out;
}

} // namespace

Spinor fifth_term(const Fifth& term, const Spinor& psi, QudaDagType dagger) {
  return along_fifth(term, psi, dagger, false);
}

Spinor fifth_inverse(const Fifth& term, const Spinor& psi, QudaDagType dagger) {
  return along_fifth(term, psi, dagger, true);
}

} // namespace quiver::reference
