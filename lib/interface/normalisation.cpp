#include "interface/normalisation.hpp"

#include "interface/translate.hpp"

namespace quiver::api {
namespace {

// How often M, or M_pc, is divided by 2 kappa.
int kappa_power(const QudaInvertParam& param, bool one_parity) {
  return choose<int>(param.mass_normalization, "mass_normalization",
                     {{QUDA_KAPPA_NORMALIZATION, 0},
                      {QUDA_MASS_NORMALIZATION, one_parity ? 2 : 1},
                      {QUDA_ASYMMETRIC_MASS_NORMALIZATION, 1}});
}

double twice(const QudaInvertParam& param, double value, const char* member) {
  if (required(value, member) == 0)
    fail("{} is 0, and {} divides by it; choose another mass_normalization", member, name_of(param.mass_normalization));
  return 2 * value;
}

double kappa_factor(const QudaInvertParam& param, Equation equation, bool by_kappa_5) {
  const int power = kappa_power(param, equation.one_parity) * (equation.squared ? 2 : 1);
  if (power == 0) return 1;
  return std::pow(by_kappa_5 ? 2 * kappa_5(param) : twice(param, param.kappa, "kappa"), power);
}

} // namespace

double hop_normalisation(const QudaInvertParam& param) {
  return is_staggered(param) && kappa_power(param, false) == 0 ? twice(param, param.mass, "mass") : 1;
}

// Staggered and domain-wall quarks go by kappa here too, as they do in QUDA.
double operator_normalisation(const QudaInvertParam& param, Equation equation) {
  return kappa_factor(param, equation, family_of(param) == Family::domain_wall && !is_set(param.kappa));
}

double source_normalisation(const QudaInvertParam& param, Equation equation) {
  if (!is_staggered(param)) return kappa_factor(param, equation, family_of(param) == Family::domain_wall);
  return std::pow(hop_normalisation(param), equation.squared ? 2 : 1);
}

} // namespace quiver::api
