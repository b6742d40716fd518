#include "reference/terms.hpp"

#include "reference/clover.hpp"
#include "reference/hop.hpp"

#include <bit>

namespace quiver::reference {
namespace {

bool has_fifth_term(const QudaInvertParam& param) {
  return param.dslash_type == QUDA_DOMAIN_WALL_4D_DSLASH || param.dslash_type == QUDA_MOBIUS_DWF_DSLASH;
}

double kappa_5(const QudaInvertParam& param) { return 0.5 / (5 + param.m5); }

template <class C99> Complex from_c(const C99& z) {
  const auto parts = std::bit_cast<std::array<double, 2>>(z);
  return {parts[0], parts[1]};
}

} // namespace

void Background::set_clover(Clover term) {
  clover_inverse = inverse(term);
  clover = std::move(term);
}

bool is_staggered(const QudaInvertParam& param) {
  return param.dslash_type == QUDA_STAGGERED_DSLASH || param.dslash_type == QUDA_ASQTAD_DSLASH;
}

bool is_twisted(const QudaInvertParam& param) {
  return param.dslash_type == QUDA_TWISTED_MASS_DSLASH || param.dslash_type == QUDA_TWISTED_CLOVER_DSLASH;
}

bool is_domain_wall(const QudaInvertParam& param) {
  return param.dslash_type == QUDA_DOMAIN_WALL_DSLASH || has_fifth_term(param);
}

bool has_clover(const QudaInvertParam& param) {
  return param.dslash_type == QUDA_CLOVER_WILSON_DSLASH || param.dslash_type == QUDA_TWISTED_CLOVER_DSLASH ||
         param.dslash_type == QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH;
}

int spins_of(const QudaInvertParam& param) {
  return is_staggered(param) || param.dslash_type == QUDA_LAPLACE_DSLASH ? 1 : 4;
}

int slices_of(const QudaInvertParam& param) {
  if (is_domain_wall(param)) return param.Ls;
  return is_twisted(param) && param.twist_flavor == QUDA_TWIST_NONDEG_DOUBLET ? 2 : 1;
}

Sites matpc_parity(const QudaInvertParam& param) {
  const bool odd = param.matpc_type == QUDA_MATPC_ODD_ODD || param.matpc_type == QUDA_MATPC_ODD_ODD_ASYMMETRIC;
  return odd ? Sites::odd : Sites::even;
}

bool is_symmetric(const QudaInvertParam& param) {
  return param.matpc_type == QUDA_MATPC_EVEN_EVEN || param.matpc_type == QUDA_MATPC_ODD_ODD;
}

Terms::Terms(const Background& background, const QudaInvertParam& param)
    : background_(background), param_(param), a_{param.mass, {}, {}}, before_(a_) {
  if (spins_of(param) == 4 && param.dslash_type != QUDA_WILSON_DSLASH && !has_clover(param) && !is_twisted(param) &&
      !is_domain_wall(param))
    throw std::invalid_argument("the host reference has no dslash_type " + std::to_string(param.dslash_type));
  if (has_clover(param) && !(background.clover && background.clover_inverse))
    throw std::invalid_argument("the clover operator needs Background::set_clover");
  if (param.dslash_type == QUDA_ASQTAD_DSLASH && !background.long_links)
    throw std::invalid_argument("the asqtad operator needs Background::long_links");

  const bool moebius = param.dslash_type == QUDA_MOBIUS_DWF_DSLASH;
  for (int s = 0; has_fifth_term(param) && s < param.Ls; s++) {
    const Complex b = moebius ? from_c(param.b_5[s]) : 1;
    const Complex c = moebius ? from_c(param.c_5[s]) : 0;
    const Complex kappa_b = 0.5 / (b * (4 + param.m5) + 1.0);
    const Complex over_kappa_c = 2.0 * (c * (4 + param.m5) - 1.0);
    a_.u.emplace_back(1);
    a_.v.push_back(moebius ? kappa_b * over_kappa_c : -2 * kappa_5(param));
    before_.u.push_back(moebius ? kappa_b * b : kappa_5(param));
    before_.v.push_back(kappa_b * c);
  }
}

Spinor Terms::diagonal(Spinor in, QudaDagType dagger) const {
  if (is_staggered(param_)) return 2 * param_.mass * std::move(in);
  if (has_fifth_term(param_)) return fifth_term(a_, in, dagger);
  if (is_twisted(param_)) return twisted_term(nullptr, twist(dagger), in) - in + clover(in, false);
  return clover(std::move(in), false);
}

Spinor Terms::inverse(Spinor in, QudaDagType dagger) const {
  if (is_staggered(param_)) return 1 / (2 * param_.mass) * std::move(in);
  if (has_fifth_term(param_)) return fifth_inverse(a_, in, dagger);
  if (is_twisted(param_)) return twisted_inverse(clover_field(), twist(dagger), std::move(in));
  return clover(std::move(in), true);
}

Spinor Terms::hop(const Spinor& in, QudaDagType dagger) const {
  if (is_staggered(param_)) return bare_hop(in, dagger);
  if (has_fifth_term(param_))
    return dagger == QUDA_DAG_YES ? fifth_term(before_, bare_hop(in, dagger), dagger)
                                  : bare_hop(fifth_term(before_, in), dagger);
  return (is_domain_wall(param_) ? kappa_5(param_) : param_.kappa) * bare_hop(in, dagger);
}

Spinor Terms::bare_hop(const Spinor& in, QudaDagType dagger) const {
  if (param_.dslash_type == QUDA_LAPLACE_DSLASH) return laplace_hop(background_.links, in, param_.laplace3D);
  if (param_.dslash_type == QUDA_DOMAIN_WALL_DSLASH) return five_dimensional_hop(in, dagger);
  if (!is_staggered(param_)) return wilson_hop(background_.links, in, dagger);
  Spinor out = staggered_hop(background_.links, in);
  if (param_.dslash_type == QUDA_ASQTAD_DSLASH) out = std::move(out) + staggered_hop(*background_.long_links, in, 3);
  return (dagger == QUDA_DAG_YES ? -1.0 : 1.0) * std::move(out);
}

// One parity goes through a whole field, whose other parity is zero.
Spinor Terms::five_dimensional_hop(const Spinor& in, QudaDagType dagger) const {
  const Sites to = neighbours_of(in.sites);
  const Spinor psi = exchange_odd_slices(to == Sites::all ? in : join(in, Spinor(in.lattice, to, 4, in.slices)));
  const Fifth twice_h{param_.mass, std::vector<Complex>(param_.Ls, 0), std::vector<Complex>(param_.Ls, 2)};
  const Spinor out = exchange_odd_slices(wilson_hop(background_.links, psi, dagger) + fifth_term(twice_h, psi, dagger));
  return to == Sites::all ? out : parity_part(out, to);
}

Spinor Terms::clover(Spinor in, bool inverted) const {
  if (!has_clover(param_)) return in;
  if (inverted) return *background_.clover_inverse * std::move(in);
  if (param_.clover_rho != 0) return *background_.clover * in + param_.clover_rho * in;
  return *background_.clover * std::move(in);
}

// The symmetric M has i (mu / 4) gamma_5 C^2, of which the reduction leaves i (mu / 4) gamma_5 C. The even-odd operator
// that a caller asks for by itself has twice that.
Spinor Terms::hasenbusch(const Spinor& in, QudaDagType dagger, Equation equation, bool reduced) const {
  const auto rotated = [&](double mu, const Spinor& psi) {
    return Complex(0, dagger == QUDA_DAG_YES ? -mu : mu) * (gamma5() * psi);
  };
  const bool alone = equation == Equation::one_parity;
  if (param_.dslash_type == QUDA_TWISTED_CLOVER_DSLASH && in.slices == 1 && alone && !is_symmetric(param_))
    return rotated(2 * param_.kappa * param_.tm_rho, in);
  if (param_.dslash_type != QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH)
    return Spinor(in.lattice, in.sites, in.spins, in.slices);
  if (!is_symmetric(param_)) return rotated(param_.mu, in);
  const Spinor once = clover(in, false);
  return rotated(param_.mu / (alone ? 2 : 4), reduced ? once : clover(once, false));
}

Twist Terms::twist(QudaDagType dagger) const {
  return {2 * param_.kappa * (dagger == QUDA_DAG_YES ? -param_.mu : param_.mu),
          slices_of(param_) == 2 ? 2 * param_.kappa * param_.epsilon : 0};
}

const Clover* Terms::clover_field() const { return has_clover(param_) ? &*background_.clover : nullptr; }

} // namespace quiver::reference
