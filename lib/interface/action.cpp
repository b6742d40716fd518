#include "interface/action.hpp"

#include "dirac/doublet.hpp"
#include "dirac/hasenbusch.hpp"
#include "dirac/laplace.hpp"
#include "dirac/mobius.hpp"
#include "dirac/staggered.hpp"
#include "interface/translate.hpp"

#include <bit>

namespace quiver::api {
namespace {

using Coefficients = decltype(QudaInvertParam::b_5);

std::array<double, 2> parts_of(const Coefficients& values, int s) {
  return std::bit_cast<std::array<double, 2>>(values[s]);
}

// The members that the action reads. Others may hold anything.
std::string action_words(const QudaInvertParam& p) {
  std::string words;
  switch (p.dslash_type) {
  case QUDA_STAGGERED_DSLASH:
  case QUDA_ASQTAD_DSLASH: return QUIVER_MEMBER_WORD(p, mass);
  case QUDA_LAPLACE_DSLASH: return QUIVER_MEMBER_WORD(p, kappa) + QUIVER_MEMBER_WORD(p, laplace3D);
  case QUDA_MOBIUS_DWF_DSLASH:
    for (int s = 0; s < std::min(p.Ls, QUDA_MAX_DWF_LS); s++)
      words += fmt::format("b_5[{0}]={1},{2} c_5[{0}]={3},{4} ", s, parts_of(p.b_5, s)[0], parts_of(p.b_5, s)[1],
                           parts_of(p.c_5, s)[0], parts_of(p.c_5, s)[1]);
    [[fallthrough]];
  case QUDA_DOMAIN_WALL_DSLASH:
  case QUDA_DOMAIN_WALL_4D_DSLASH:
    return QUIVER_MEMBER_WORD(p, mass) + QUIVER_MEMBER_WORD(p, m5) + QUIVER_MEMBER_WORD(p, Ls) + words;
  case QUDA_TWISTED_MASS_DSLASH:
  case QUDA_TWISTED_CLOVER_DSLASH:
    words =
        QUIVER_MEMBER_WORD(p, twist_flavor) +
        (p.twist_flavor == QUDA_TWIST_NONDEG_DOUBLET ? QUIVER_MEMBER_WORD(p, epsilon) : QUIVER_MEMBER_WORD(p, tm_rho));
    [[fallthrough]];
  case QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH: words += QUIVER_MEMBER_WORD(p, mu); [[fallthrough]];
  default: return QUIVER_MEMBER_WORD(p, kappa) + QUIVER_MEMBER_WORD(p, clover_rho) + words;
  }
}

void require_agreement(const Communicator& comm, const QudaInvertParam& p) {
  if (comm.size() == 1) return;
  comm.require_agreement("the operator", QUIVER_MEMBER_WORD(p, dslash_type) + QUIVER_MEMBER_WORD(p, dagger) +
                                             QUIVER_MEMBER_WORD(p, matpc_type) + QUIVER_MEMBER_WORD(p, solution_type) +
                                             QUIVER_MEMBER_WORD(p, mass_normalization) +
                                             QUIVER_MEMBER_WORD(p, cuda_prec) + action_words(p));
}

const FermionLinks& wilson_links(Session& session) {
  return session.loaded(QUDA_WILSON_LINKS).compressed_for(Quarks::wilson);
}

std::unique_ptr<DiracOperator> make_staggered(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  StaggeredSettings settings{.mass = required(param.mass, "mass"), .dagger = adjoint};
  if (param.dslash_type == QUDA_STAGGERED_DSLASH)
    return std::make_unique<Staggered>(session.loaded(QUDA_WILSON_LINKS).compressed_for(Quarks::staggered), settings);
  const FermionLinks& fat = session.loaded(QUDA_ASQTAD_FAT_LINKS).links;
  settings.long_links = &session.loaded(QUDA_ASQTAD_LONG_LINKS).links;
  return std::make_unique<Staggered>(fat, settings);
}

// Without any twist.
WilsonSettings wilson_settings(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  WilsonSettings settings{.kappa = required(param.kappa, "kappa"), .dagger = adjoint};
  const double anisotropy = session.loaded(QUDA_WILSON_LINKS).links.factors().anisotropy;
  if (param.dirac_order == QUDA_CPS_WILSON_DIRAC_ORDER) settings.kappa *= anisotropy;
  if (param.dslash_type != QUDA_WILSON_DSLASH && param.dslash_type != QUDA_TWISTED_MASS_DSLASH) {
    settings.clover = &session.loaded_clover();
    settings.clover_shift = required(param.clover_rho, "clover_rho");
  }
  return settings;
}

// The geometric mean of the clover term's eigenvalues, which bounds the least of them from above.
double mean_eigenvalue(const CloverField* clover) {
  if (clover == nullptr) return 1;
  const double count = 12 * static_cast<double>(volume_of(clover->lattice().global()));
  return std::exp((clover->trace_log(Parity::even) + clover->trace_log(Parity::odd)) / count);
}

std::unique_ptr<DiracOperator> make_twisted(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  const bool doublet = choose<bool>(param.twist_flavor, "twist_flavor",
                                    {{QUDA_TWIST_SINGLET, false}, {QUDA_TWIST_NONDEG_DOUBLET, true}});
  WilsonSettings w = wilson_settings(session, param, adjoint);
  w.twist = 2 * w.kappa * required(param.mu, "mu");
  if (!doublet) {
    if (w.clover != nullptr) w.twist_shift = 2 * w.kappa * required(param.tm_rho, "tm_rho");
    return std::make_unique<Wilson>(wilson_links(session), w);
  }
  const double splitting = 2 * w.kappa * required(param.epsilon, "epsilon");
  const double largest = std::hypot(mean_eigenvalue(w.clover), w.twist);
  require(
      std::abs(splitting) < largest,
      "epsilon is {}; with kappa {} and mu {} the doublet's site term is singular or indefinite unless |epsilon| is "
      "below {:.6g}",
      param.epsilon, param.kappa, param.mu, largest / std::abs(2 * w.kappa));
  return std::make_unique<Doublet>(wilson_links(session),
                                   DoubletSettings{w.kappa, w.twist, splitting, w.clover, w.clover_shift, adjoint});
}

std::unique_ptr<DiracOperator> make_hasenbusch(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  const HasenbuschSettings settings{wilson_settings(session, param, adjoint), required(param.mu, "mu"),
                                    even_odd_form(param)};
  return std::make_unique<Hasenbusch>(wilson_links(session), settings);
}

double kappa_5(const QudaInvertParam& param) {
  require(required(param.m5, "m5") != -5, "m5 is -5, where kappa_5 = 1 / (2 (5 + m5)) is infinite; m5 is minus the "
                                          "height of the wall, usually from -2 to -1");
  return 0.5 / (5 + param.m5);
}

std::vector<std::complex<double>> coefficients_of(const Coefficients& values, int slices, const char* member) {
  std::vector<std::complex<double>> result(slices);
  for (int s = 0; s < slices; s++) {
    const std::string name = fmt::format("{}[{}]", member, s);
    result[s] = {required(parts_of(values, s)[0], name), required(parts_of(values, s)[1], name)};
  }
  return result;
}

std::unique_ptr<DiracOperator> make_domain_wall(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  require(required(param.Ls, "Ls") >= 2 && param.Ls <= QUDA_MAX_DWF_LS, "Ls is {}; it must be from 2 to {}", param.Ls,
          QUDA_MAX_DWF_LS);
  MobiusSettings settings{{required(param.mass, "mass"), required(param.m5, "m5"), param.Ls, adjoint}};
  if (param.dslash_type == QUDA_MOBIUS_DWF_DSLASH) {
    settings.b = coefficients_of(param.b_5, param.Ls, "b_5");
    settings.c = coefficients_of(param.c_5, param.Ls, "c_5");
    for (int s = 0; s < param.Ls; s++)
      require(settings.b[s] != 0.0 || settings.c[s] != 0.0,
              "b_5[{0}] and c_5[{0}] are both 0; set them for each of the {1} slices that Ls gives", s, param.Ls);
  } else {
    kappa_5(param);
  }
  if (param.dslash_type != QUDA_DOMAIN_WALL_DSLASH) return std::make_unique<Mobius>(wilson_links(session), settings);
  require(param.Ls % 2 == 0,
          "Ls is {}, and the five-dimensional parity of QUDA_DOMAIN_WALL_DSLASH needs it to be even; "
          "QUDA_DOMAIN_WALL_4D_DSLASH takes any Ls",
          param.Ls);
  return std::make_unique<DomainWall>(wilson_links(session), settings.wall);
}

std::unique_ptr<DiracOperator> make_laplace(Session& session, const QudaInvertParam& param) {
  require(required(param.laplace3D, "laplace3D") == 3 || param.laplace3D == 4,
          "laplace3D is {}; it must be 3, to leave out t, or 4, to keep all directions", param.laplace3D);
  const LaplaceSettings settings{required(param.kappa, "kappa"), param.laplace3D};
  return std::make_unique<Laplace>(wilson_links(session), settings);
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

double kappa_factor(const QudaInvertParam& param, Equation equation, bool by_kappa_5) {
  const int power = kappa_power(param, equation.one_parity) * (equation.squared ? 2 : 1);
  if (power == 0) return 1;
  return std::pow(by_kappa_5 ? 2 * kappa_5(param) : twice(param, param.kappa, "kappa"), power);
}

} // namespace

std::unique_ptr<DiracOperator> make_dirac_operator(Session& session, const QudaInvertParam& param, Dagger adjoint) {
  require_agreement(session.context.comm, param);
  switch (family_of(param)) {
  case Family::hasenbusch: return make_hasenbusch(session, param, adjoint);
  case Family::twisted: return make_twisted(session, param, adjoint);
  case Family::domain_wall: return make_domain_wall(session, param, adjoint);
  case Family::staggered: return make_staggered(session, param, adjoint);
  case Family::laplace: return make_laplace(session, param);
  case Family::wilson: break;
  }
  const WilsonSettings settings = wilson_settings(session, param, adjoint);
  return std::make_unique<Wilson>(wilson_links(session), settings);
}

QudaInvertParam as_solved(QudaInvertParam param) {
  const bool reduced = param.solution_type == QUDA_MAT_SOLUTION &&
                       (param.solve_type == QUDA_DIRECT_PC_SOLVE || param.solve_type == QUDA_NORMOP_PC_SOLVE ||
                        param.solve_type == QUDA_NORMERR_PC_SOLVE);
  if (!reduced) return param;
  param.tm_rho = 0;
  if (param.dslash_type == QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH && is_set(param.mu) &&
      (param.matpc_type == QUDA_MATPC_EVEN_EVEN || param.matpc_type == QUDA_MATPC_ODD_ODD))
    param.mu /= 2;
  return param;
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

// Staggered and domain-wall quarks go by kappa here too, as they do in QUDA.
double operator_normalisation(const QudaInvertParam& param, Equation equation) {
  return kappa_factor(param, equation, family_of(param) == Family::domain_wall && !is_set(param.kappa));
}

double source_normalisation(const QudaInvertParam& param, Equation equation) {
  if (!is_staggered(param)) return kappa_factor(param, equation, family_of(param) == Family::domain_wall);
  return std::pow(hop_normalisation(param), equation.squared ? 2 : 1);
}

Field new_vectors(const DiracOperator& action, const QudaInvertParam& param, int parities, int count) {
  return {action.lattice(), action.shape(parities), device_format(param.cuda_prec, "cuda_prec"), count};
}

} // namespace quiver::api
