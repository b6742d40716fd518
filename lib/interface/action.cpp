#include "interface/action.hpp"

#include "dirac/staggered.hpp"
#include "dirac/wilson.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

void require_agreement(const Communicator& comm, const QudaInvertParam& p) {
  if (comm.size() == 1) return;
  const bool staggered = p.dslash_type == QUDA_STAGGERED_DSLASH || p.dslash_type == QUDA_ASQTAD_DSLASH;
  comm.require_agreement(
      "the operator",
      QUIVER_MEMBER_WORD(p, dslash_type) + QUIVER_MEMBER_WORD(p, dagger) + QUIVER_MEMBER_WORD(p, matpc_type) +
          QUIVER_MEMBER_WORD(p, solution_type) + QUIVER_MEMBER_WORD(p, mass_normalization) +
          QUIVER_MEMBER_WORD(p, cuda_prec) +
          (staggered ? QUIVER_MEMBER_WORD(p, mass) : QUIVER_MEMBER_WORD(p, kappa) + QUIVER_MEMBER_WORD(p, clover_rho)));
}

std::unique_ptr<Action> make_staggered(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  StaggeredSettings settings{.mass = required(param.mass, "mass"), .dagger = adjoint};
  if (param.dslash_type == QUDA_STAGGERED_DSLASH)
    return std::make_unique<Staggered>(session.loaded(QUDA_WILSON_LINKS).compressed_for(Quarks::staggered), settings);
  const Links& fat = session.loaded(QUDA_ASQTAD_FAT_LINKS).links;
  settings.long_links = &session.loaded(QUDA_ASQTAD_LONG_LINKS).links;
  return std::make_unique<Staggered>(fat, settings);
}

std::unique_ptr<Action> make_wilson(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  WilsonSettings settings{.kappa = required(param.kappa, "kappa"), .dagger = adjoint};
  const Links& links = session.loaded(QUDA_WILSON_LINKS).compressed_for(Quarks::wilson);
  if (param.dirac_order == QUDA_CPS_WILSON_DIRAC_ORDER) settings.kappa *= links.factors().anisotropy;
  if (param.dslash_type == QUDA_CLOVER_WILSON_DSLASH) {
    settings.clover = &session.loaded_clover();
    settings.clover_shift = required(param.clover_rho, "clover_rho");
  }
  return std::make_unique<Wilson>(links, settings);
}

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

} // namespace

std::unique_ptr<Action> make_action(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  require_agreement(session.context.comm, param);
  return is_staggered(param) ? make_staggered(session, param, adjoint) : make_wilson(session, param, adjoint);
}

Dagger dagger_of(const QudaInvertParam& param) {
  return choose<Dagger>(param.dagger, "dagger", {{QUDA_DAG_NO, Dagger::no}, {QUDA_DAG_YES, Dagger::yes}});
}

EvenOdd even_odd_form(const QudaInvertParam& param) {
  return choose<EvenOdd>(param.matpc_type, "matpc_type",
                         {{QUDA_MATPC_EVEN_EVEN, {Parity::even, true}},
                          {QUDA_MATPC_ODD_ODD, {Parity::odd, true}},
                          {QUDA_MATPC_EVEN_EVEN_ASYMMETRIC, {Parity::even, false}},
                          {QUDA_MATPC_ODD_ODD_ASYMMETRIC, {Parity::odd, false}}});
}

Equation equation_of(const QudaInvertParam& param) {
  return choose<Equation>(param.solution_type, "solution_type",
                          {{QUDA_MAT_SOLUTION, {false, false}},
                           {QUDA_MATDAG_MAT_SOLUTION, {false, true}},
                           {QUDA_MATPC_SOLUTION, {true, false}},
                           {QUDA_MATPCDAG_MATPC_SOLUTION, {true, true}}});
}

void require_square_exists(const QudaInvertParam& param) {
  require(!is_staggered(param),
          "the even-odd operator of {} is Hermitian and positive, and is not squared again; use MatQuda, or solve with "
          "QUDA_DIRECT_PC_SOLVE and a QUDA_MAT_SOLUTION or QUDA_MATPC_SOLUTION",
          name_of(param.dslash_type));
}

double hop_normalisation(const QudaInvertParam& param) {
  return is_staggered(param) && kappa_power(param, false) == 0 ? twice(param, param.mass, "mass") : 1;
}

// Staggered quarks go by kappa here too, as they do in QUDA.
double operator_normalisation(const QudaInvertParam& param, Equation equation) {
  const int power = kappa_power(param, equation.one_parity) * (equation.squared ? 2 : 1);
  return power == 0 ? 1 : std::pow(twice(param, param.kappa, "kappa"), power);
}

double source_normalisation(const QudaInvertParam& param, Equation equation) {
  if (!is_staggered(param)) return operator_normalisation(param, equation);
  return std::pow(hop_normalisation(param), equation.squared ? 2 : 1);
}

Field new_vectors(const Action& action, const QudaInvertParam& param, int parities, int count) {
  return {action.lattice(), action.shape(parities), device_format(param.cuda_prec, "cuda_prec"), count};
}

} // namespace quiver::api
