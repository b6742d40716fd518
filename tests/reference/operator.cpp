#include "reference/operator.hpp"

#include "reference/clover.hpp"
#include "reference/gamma.hpp"
#include "reference/hop.hpp"

#include <cmath>

namespace quiver::reference {
namespace {

Sites matpc_parity(const QudaInvertParam& param) {
  const bool odd = param.matpc_type == QUDA_MATPC_ODD_ODD || param.matpc_type == QUDA_MATPC_ODD_ODD_ASYMMETRIC;
  return odd ? Sites::odd : Sites::even;
}

// The residuals of B x = c, taken as the whole problem.
template <class Apply> Residuals measure(const Apply& b_times, const Spinor& x, const Spinor& c) {
  const Spinor bx = b_times(x);
  const double relative = relative_distance(bx, c);
  const double c2 = norm2(c);
  Residuals result{relative, heavy_quark_residual(c - bx, x), relative, 0, 0};
  if (c2 > 0) {
    result.operator_scale = std::sqrt(norm2(b_times(c)) / c2);
    result.sensitivity = result.operator_scale * std::sqrt(norm2(x) / c2);
  }
  return result;
}

} // namespace

void Background::set_clover(Clover term) {
  clover_inverse = inverse(term);
  clover = std::move(term);
}

bool is_staggered(const QudaInvertParam& param) {
  return param.dslash_type == QUDA_STAGGERED_DSLASH || param.dslash_type == QUDA_ASQTAD_DSLASH;
}

Sites vector_sites(const QudaInvertParam& param) {
  const bool one_parity =
      param.solution_type == QUDA_MATPC_SOLUTION || param.solution_type == QUDA_MATPCDAG_MATPC_SOLUTION;
  return one_parity ? matpc_parity(param) : Sites::all;
}

Operator::Operator(const Background& background, const QudaInvertParam& param)
    : background_(background), param_(param), staggered_(is_staggered(param)),
      has_clover_(param.dslash_type == QUDA_CLOVER_WILSON_DSLASH),
      symmetric_(!staggered_ && (param.matpc_type == QUDA_MATPC_EVEN_EVEN || param.matpc_type == QUDA_MATPC_ODD_ODD)),
      k_(staggered_ ? 1 : param.kappa) {
  if (!staggered_ && !has_clover_ && param.dslash_type != QUDA_WILSON_DSLASH)
    throw std::invalid_argument("the host reference has only the Wilson, clover, staggered and asqtad operators");
  if (has_clover_ && !(background.clover && background.clover_inverse))
    throw std::invalid_argument("the clover operator needs Background::set_clover");
  if (param.dslash_type == QUDA_ASQTAD_DSLASH && !background.long_links)
    throw std::invalid_argument("the asqtad operator needs Background::long_links");
}

Spinor Operator::dslash(const Spinor& in) const {
  Spinor out = hop(from_caller(in), param_.dagger);
  const bool divided = staggered_ ? param_.mass_normalization == QUDA_KAPPA_NORMALIZATION : has_clover_;
  return to_caller(divided ? diagonal_inverse(std::move(out)) : std::move(out));
}

Spinor Operator::clover(const Spinor& in, bool inverted) const {
  return to_caller(inverted ? diagonal_inverse(from_caller(in)) : diagonal(from_caller(in)));
}

Spinor Operator::mat(const Spinor& in) const {
  return to_caller(1 / normalisation(in.sites) * apply(from_caller(in), param_.dagger));
}

Spinor Operator::mat_dag_mat(const Spinor& in) const {
  return to_caller(std::pow(normalisation(in.sites), -2) * normal(from_caller(in)));
}

Residuals Operator::residuals(const Spinor& x, const Spinor& b) const {
  const bool squared =
      param_.solution_type == QUDA_MATDAG_MAT_SOLUTION || param_.solution_type == QUDA_MATPCDAG_MATPC_SOLUTION;
  Spinor solution = from_caller(x);
  Spinor source = source_factor(b.sites, squared) * from_caller(b);
  if (squared) return measure([&](const Spinor& v) { return normal(v); }, solution, source);
  const double full = relative_distance(apply(solution, param_.dagger), source);
  Residuals result = reduced_residuals(std::move(solution), std::move(source));
  result.full = full;
  return result;
}

Residuals Operator::reduced_residuals(Spinor x, Spinor b) const {
  const QudaSolveType type = param_.solve_type;
  bool turned = false;
  if (b.sites == Sites::all &&
      (type == QUDA_DIRECT_PC_SOLVE || type == QUDA_NORMOP_PC_SOLVE || type == QUDA_NORMERR_PC_SOLVE)) {
    // S x_p = b_p + k D_pq A_q^-1 b_q. With `dagger` the equation is that of the adjoint action, whose
    // symmetric form also has A_p^-1 on the left.
    const Sites p = matpc_parity(param_);
    turned = symmetric_ && param_.dagger == QUDA_DAG_YES;
    x = parity_part(x, p);
    b = parity_part(b, p) + k_ * hop(diagonal_inverse(parity_part(b, neighbours_of(p))), param_.dagger);
    if (staggered_)
      b = diagonal(std::move(b));
    else if (symmetric_)
      b = diagonal_inverse(std::move(b));
  }
  const auto times = [&](const Spinor& v, QudaDagType dagger) {
    return turned ? adjoint_action_even_odd(v, dagger == QUDA_DAG_NO) : apply(v, dagger);
  };
  const auto forward = [&](const Spinor& v) { return times(v, param_.dagger); };
  if (type == QUDA_NORMOP_SOLVE || type == QUDA_NORMOP_PC_SOLVE)
    return measure([&](const Spinor& v) { return times(forward(v), opposite_dagger()); }, x,
                   times(b, opposite_dagger()));
  return measure(forward, x, b);
}

// 1 - k^2 A^-1 D^dagger A^-1 D^dagger, or its adjoint.
Spinor Operator::adjoint_action_even_odd(const Spinor& in, bool adjoint) const {
  const auto step = [&](const Spinor& v) {
    return adjoint ? hop(diagonal_inverse(v), QUDA_DAG_NO) : diagonal_inverse(hop(v, QUDA_DAG_YES));
  };
  return in - k_ * k_ * step(step(in));
}

Residuals Operator::shifted_residuals(const Spinor& x, const Spinor& b, double offset) const {
  const double f = source_factor(b.sites, true);
  if (staggered_)
    return measure([&](const Spinor& v) { return offset * v - hop(hop(v, QUDA_DAG_NO), QUDA_DAG_NO); }, x, b);
  return measure([&](const Spinor& v) { return normal(v) + f * offset * v; }, from_caller(x), f * from_caller(b));
}

Spinor Operator::hop(const Spinor& in, QudaDagType dagger) const {
  if (!staggered_) return wilson_hop(background_.links, in, dagger);
  Spinor out = staggered_hop(background_.links, in);
  if (param_.dslash_type == QUDA_ASQTAD_DSLASH) out = std::move(out) + staggered_hop(*background_.long_links, in, 3);
  return (dagger == QUDA_DAG_YES ? -1.0 : 1.0) * std::move(out);
}

Spinor Operator::diagonal(Spinor in) const {
  if (staggered_) return 2 * param_.mass * std::move(in);
  if (!has_clover_) return in;
  if (param_.clover_rho != 0) return *background_.clover * in + param_.clover_rho * in;
  return *background_.clover * std::move(in);
}

Spinor Operator::diagonal_inverse(Spinor in) const {
  if (staggered_) return 1 / (2 * param_.mass) * std::move(in);
  if (!has_clover_) return in;
  return *background_.clover_inverse * std::move(in);
}

Spinor Operator::apply(const Spinor& in, QudaDagType dagger) const {
  return in.sites == Sites::all ? diagonal(in) - k_ * hop(in, dagger) : even_odd(in, dagger);
}

Spinor Operator::even_odd(const Spinor& in, QudaDagType dagger) const {
  if (in.sites != matpc_parity(param_)) throw std::invalid_argument("the spinor's parity is not that of matpc_type");
  if (staggered_) return diagonal(diagonal(in)) - hop(hop(in, dagger), dagger);
  const auto two_hops = [&](const Spinor& v) { return k_ * k_ * hop(diagonal_inverse(hop(v, dagger)), dagger); };
  if (!symmetric_) return diagonal(in) - two_hops(in);
  return in - (dagger == QUDA_DAG_YES ? two_hops(diagonal_inverse(in)) : diagonal_inverse(two_hops(in)));
}

Spinor Operator::normal(const Spinor& in) const { return apply(apply(in, param_.dagger), opposite_dagger()); }

Spinor Operator::from_caller(const Spinor& psi) const { return change_basis(psi, degrand_rossi, param_.gamma_basis); }

Spinor Operator::to_caller(Spinor psi) const { return change_basis(std::move(psi), param_.gamma_basis, degrand_rossi); }

QudaDagType Operator::opposite_dagger() const { return param_.dagger == QUDA_DAG_YES ? QUDA_DAG_NO : QUDA_DAG_YES; }

// What MatQuda divides by. It uses kappa for staggered quarks too.
double Operator::normalisation(Sites sites) const {
  if (param_.mass_normalization == QUDA_KAPPA_NORMALIZATION) return 1;
  const bool twice = param_.mass_normalization == QUDA_MASS_NORMALIZATION && sites != Sites::all;
  return std::pow(2 * param_.kappa, twice ? 2 : 1);
}

// What a solve multiplies its source by.
double Operator::source_factor(Sites sites, bool squared) const {
  const double staggered_factor = param_.mass_normalization == QUDA_KAPPA_NORMALIZATION ? 2 * param_.mass : 1;
  return std::pow(staggered_ ? staggered_factor : normalisation(sites), squared ? 2 : 1);
}

} // namespace quiver::reference
