#include "reference/operator.hpp"

#include "reference/gamma.hpp"

#include <cmath>

namespace quiver::reference {
namespace {

QudaDagType opposite(QudaDagType dagger) { return dagger == QUDA_DAG_YES ? QUDA_DAG_NO : QUDA_DAG_YES; }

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

Sites vector_sites(const QudaInvertParam& param) {
  const bool one_parity =
      param.solution_type == QUDA_MATPC_SOLUTION || param.solution_type == QUDA_MATPCDAG_MATPC_SOLUTION;
  return one_parity ? matpc_parity(param) : Sites::all;
}

Operator::Operator(const Background& background, const QudaInvertParam& param)
    : terms_(background, param), param_(param), staggered_(is_staggered(param)),
      symmetric_(!staggered_ && is_symmetric(param)) {}

Spinor Operator::dslash(const Spinor& in) const {
  const Spinor psi = from_caller(in);
  const QudaDagType dagger = param_.dagger;
  if (is_twisted(param_) && symmetric_ && dagger == QUDA_DAG_YES)
    return to_caller(terms_.bare_hop(terms_.inverse(psi, dagger), dagger));
  const bool divided = staggered_ ? param_.mass_normalization == QUDA_KAPPA_NORMALIZATION : !is_domain_wall(param_);
  Spinor out = terms_.bare_hop(psi, dagger);
  return to_caller(divided ? terms_.inverse(std::move(out), dagger) : std::move(out));
}

Spinor Operator::clover(const Spinor& in, bool inverted) const {
  return to_caller(terms_.clover(from_caller(in), inverted));
}

Spinor Operator::mat(const Spinor& in) const {
  return to_caller(1 / operator_factor(in.sites) * apply(from_caller(in), param_.dagger));
}

Spinor Operator::mat_dag_mat(const Spinor& in) const {
  return to_caller(std::pow(operator_factor(in.sites), -2) * normal(from_caller(in)));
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
  const QudaDagType dagger = param_.dagger;
  const bool reduced = b.sites == Sites::all &&
                       (type == QUDA_DIRECT_PC_SOLVE || type == QUDA_NORMOP_PC_SOLVE || type == QUDA_NORMERR_PC_SOLVE);
  if (reduced) {
    // S x_p = b_p + K_pq A_q^-1 b_q. With `dagger` the equation is that of the adjoint action, whose symmetric form
    // also has its inverse on the left.
    const Sites p = matpc_parity(param_);
    x = parity_part(x, p);
    b = parity_part(b, p) + terms_.hop(terms_.inverse(parity_part(b, neighbours_of(p)), dagger), dagger);
    if (staggered_)
      b = terms_.diagonal(std::move(b), dagger);
    else if (symmetric_)
      b = terms_.inverse(std::move(b), dagger);
  }
  const auto times = [&](const Spinor& v, QudaDagType d) {
    return reduced ? schur(v, d, d == dagger, Equation::whole) : apply(v, d);
  };
  const auto forward = [&](const Spinor& v) { return times(v, dagger); };
  if (type == QUDA_NORMOP_SOLVE || type == QUDA_NORMOP_PC_SOLVE)
    return measure([&](const Spinor& v) { return times(forward(v), opposite(dagger)); }, x, times(b, opposite(dagger)));
  return measure(forward, x, b);
}

Residuals Operator::shifted_residuals(const Spinor& x, const Spinor& b, double offset) const {
  const double f = source_factor(b.sites, true);
  if (staggered_)
    return measure([&](const Spinor& v) { return offset * v - terms_.hop(terms_.hop(v, QUDA_DAG_NO), QUDA_DAG_NO); }, x,
                   b);
  return measure([&](const Spinor& v) { return normal(v) + f * offset * v; }, from_caller(x), f * from_caller(b));
}

Spinor Operator::apply(const Spinor& in, QudaDagType dagger) const {
  if (in.sites != Sites::all) return schur(in, dagger, dagger == QUDA_DAG_NO, Equation::one_parity);
  const Sites p = matpc_parity(param_);
  const Spinor twist = terms_.hasenbusch(parity_part(in, p), dagger, Equation::whole, false);
  return terms_.diagonal(in, dagger) - terms_.hop(in, dagger) +
         join(twist, Spinor(in.lattice, neighbours_of(p), in.spins, in.slices));
}

// The even-odd operator, with every term replaced by its adjoint under `dagger`. A symmetric form has A_p^-1 as its
// last step, or as its first.
Spinor Operator::schur(const Spinor& in, QudaDagType dagger, bool inverse_last, Equation equation) const {
  if (in.sites != matpc_parity(param_)) throw std::invalid_argument("the spinor's parity is not that of matpc_type");
  const auto a = [&](const Spinor& v) { return terms_.diagonal(v, dagger); };
  const auto a_inverse = [&](const Spinor& v) { return terms_.inverse(v, dagger); };
  const auto k = [&](const Spinor& v) { return terms_.hop(v, dagger); };
  if (staggered_) return a(a(in)) - k(k(in));
  const Spinor twist = terms_.hasenbusch(in, dagger, equation, true);
  if (!symmetric_) return a(in) - k(a_inverse(k(in))) + twist;
  return in - (inverse_last ? a_inverse(k(a_inverse(k(in)))) : k(a_inverse(k(a_inverse(in))))) + twist;
}

Spinor Operator::normal(const Spinor& in) const { return apply(apply(in, param_.dagger), opposite(param_.dagger)); }

Spinor Operator::from_caller(const Spinor& psi) const { return change_basis(psi, degrand_rossi, param_.gamma_basis); }

Spinor Operator::to_caller(Spinor psi) const { return change_basis(std::move(psi), param_.gamma_basis, degrand_rossi); }

double Operator::normalisation(Sites sites, double kappa) const {
  if (param_.mass_normalization == QUDA_KAPPA_NORMALIZATION) return 1;
  const bool twice = param_.mass_normalization == QUDA_MASS_NORMALIZATION && sites != Sites::all;
  return std::pow(2 * kappa, twice ? 2 : 1);
}

// What MatQuda divides by. It uses kappa for staggered and domain-wall quarks too.
double Operator::operator_factor(Sites sites) const { return normalisation(sites, param_.kappa); }

// What a solve multiplies its source by.
double Operator::source_factor(Sites sites, bool squared) const {
  const double staggered_factor = param_.mass_normalization == QUDA_KAPPA_NORMALIZATION ? 2 * param_.mass : 1;
  const double kappa = is_domain_wall(param_) ? 0.5 / (5 + param_.m5) : param_.kappa;
  return std::pow(staggered_ ? staggered_factor : normalisation(sites, kappa), squared ? 2 : 1);
}

} // namespace quiver::reference
