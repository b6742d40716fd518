// Smearing of quark fields in space. A step is psi += weight Delta psi, with Delta the covariant Laplacian. Every call
// is collective.
#pragma once

#include "fields/fermion_links.hpp"
#include "fields/field.hpp"

namespace quiver {

struct QuarkSmearing {
  int steps;
  double weight;

  // (psi + alpha H psi) / (1 + 6 alpha), where H sums the neighbours.
  static QuarkSmearing wuppertal(int steps, double alpha) { return {steps, alpha / (1 + 6 * alpha)}; }
  // For many steps a point becomes exp(-r^2 / width^2). The steps are stable from 1.5 width^2 on.
  static QuarkSmearing gaussian(int steps, double width) {
    return {steps, steps > 0 ? width * width / (4 * steps) : 0};
  }
  // With twice the fewest steps that are stable.
  static QuarkSmearing gaussian(double width) {
    return gaussian(static_cast<int>(std::ceil(3 * width * width)), width);
  }
};

class QuarkSmearer {
public:
  // With a momentum k, in units of 2 pi / L, a point spreads with the phase exp(i k r) (Bali et al., Phys. Rev. D 93,
  // 094515).
  explicit QuarkSmearer(const GaugeField& links, const std::array<double, 3>& momentum = {});

  // In place, on vectors of both parities with one spin or four. The steps run in the format.
  void apply(Field& psi, const QuarkSmearing& how, Format format) const;

private:
  std::shared_ptr<FermionLinks> links_;
};

// For staggered quarks, whose taste it keeps: the same with hops of two links in 3 or 4 directions, and a quarter of
// the weight. It changes colour vectors in double precision, on one time slice or on all.
void smear_by_two_links(Field& psi, const GaugeField& links, const QuarkSmearing& how, int directions,
                        std::optional<int> time);

} // namespace quiver
