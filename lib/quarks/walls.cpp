#include "quarks/walls.hpp"

#include "blas/blas.hpp"
#include "dirac/gamma_5.hpp"

#include <utility>

namespace quiver {
namespace {

// Slice s of each vector, on one parity. It shares their memory.
Field slice_of(const Field& psi, int s, Parity parity) {
  Field slices = psi[0].parity(parity).unfolded()[s];
  for (int k = 1; k < psi.size(); k++) slices.append(psi[k].parity(parity).unfolded()[s]);
  return slices;
}

// P_+ v for a sign of 1, and P_- v for -1.
Field projected(const Field& v, int sign) {
  Field result = times_gamma_5(v);
  blas::axpbyz(result, 0.5, v, 0.5 * sign, result);
  return result;
}

} // namespace

Walls::Walls(const FermionLinks& links, MobiusSettings settings)
    : settings_(std::move(settings)), unit_hop_(links, {.kappa = 1}) {}

Field Walls::source_for(const Field& eta) const {
  Field b(eta.lattice(), {12, 2, settings_.wall.slices}, eta.format(), eta.size());
  blas::zero(b);
  for (const auto& [s, sign] : {std::pair{0, 1}, {settings_.wall.slices - 1, -1}}) {
    const std::complex<double> c = settings_.c_of(s);
    const std::complex<double> factor = 2.0 * settings_.kappa_b(s);
    const Field chi = projected(eta, sign);
    Field image = chi.like();
    unit_hop_.full(image, chi, {});
    blas::caxpby(image, factor * (1.0 - c * (3.5 + settings_.wall.m5)), chi, -factor * c / 2.0);
    for (const Parity parity : {Parity::even, Parity::odd}) {
      Field wall = slice_of(b, s, parity);
      blas::copy(wall, image.parity(parity));
    }
  }
  return b;
}

Field Walls::solution_of(const Field& psi) const {
  const auto from_wall = [&](int s, int sign) {
    const Field wall(psi.lattice(), Shape::wilson(2), psi.format(), psi.size());
    for (const Parity parity : {Parity::even, Parity::odd}) {
      Field part = wall.parity(parity);
      blas::copy(part, slice_of(psi, s, parity));
    }
    return projected(wall, sign);
  };
  Field solution = from_wall(0, -1);
  blas::axpy(solution, 1, from_wall(settings_.wall.slices - 1, 1));
  return solution;
}

} // namespace quiver
