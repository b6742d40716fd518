#include "interface/to_operator.hpp"

#include "interface/member_names.hpp"
#include "interface/translate.hpp"

#include <bit>

namespace quiver::api {
namespace {

QuarkKind kind_of(const QudaInvertParam& param) {
  switch (family_of(param)) {
  case Family::wilson: return param.dslash_type == QUDA_WILSON_DSLASH ? QuarkKind::wilson : QuarkKind::clover;
  case Family::hasenbusch: return QuarkKind::hasenbusch_twist;
  case Family::twisted:
    return choose<QuarkKind>(
        param.twist_flavor, "twist_flavor",
        {{QUDA_TWIST_SINGLET, QuarkKind::twisted_mass}, {QUDA_TWIST_NONDEG_DOUBLET, QuarkKind::twisted_doublet}});
  case Family::domain_wall:
    return param.dslash_type == QUDA_DOMAIN_WALL_DSLASH ? QuarkKind::domain_wall : QuarkKind::mobius;
  case Family::staggered: return param.dslash_type == QUDA_ASQTAD_DSLASH ? QuarkKind::hisq : QuarkKind::staggered;
  case Family::laplace: break;
  }
  return QuarkKind::laplace;
}

Coefficients coefficients_of(const decltype(QudaInvertParam::b_5)& values, int slices, const char* member) {
  Coefficients result(slices);
  for (int s = 0; s < slices; s++) {
    const std::string name = fmt::format("{}[{}]", member, s);
    const auto parts = std::bit_cast<std::array<double, 2>>(values[s]);
    result[s] = {required(parts[0], name), required(parts[1], name)};
  }
  return result;
}

void take_fifth_dimension(OperatorSpec& spec, const QudaInvertParam& param) {
  require(required(param.Ls, "Ls") >= 2 && param.Ls <= QUDA_MAX_DWF_LS, "Ls is {}; it must be from 2 to {}", param.Ls,
          QUDA_MAX_DWF_LS);
  require(spec.kind != QuarkKind::domain_wall || param.Ls % 2 == 0,
          "Ls is {}, and the five-dimensional parity of QUDA_DOMAIN_WALL_DSLASH needs it to be even; "
          "QUDA_DOMAIN_WALL_4D_DSLASH takes any Ls",
          param.Ls);
  spec.ls = param.Ls;
  spec.m5 = -required(param.m5, "m5");
  if (param.dslash_type == QUDA_MOBIUS_DWF_EOFA_DSLASH) {
    require(param.eofa_pm == 0 || param.eofa_pm == 1,
            "eofa_pm is {}; it must be 1 for the positive chirality or 0 for the negative", text_of(param.eofa_pm));
    spec.eofa_shift = param.eofa_shift;
    spec.eofa_pm = param.eofa_pm == 1;
    spec.mq1 = param.mq1, spec.mq2 = param.mq2, spec.mq3 = param.mq3;
  } else if (param.dslash_type != QUDA_MOBIUS_DWF_DSLASH) {
    kappa_5(param);
    return;
  }
  spec.b5 = coefficients_of(param.b_5, param.Ls, "b_5");
  spec.c5 = coefficients_of(param.c_5, param.Ls, "c_5");
  for (int s = 0; s < param.Ls; s++)
    require(spec.b5[s] != 0.0 || spec.c5[s] != 0.0,
            "b_5[{0}] and c_5[{0}] are both 0; set them for each of the {1} slices that Ls gives", s, param.Ls);
}

} // namespace

OperatorSpec operator_spec(const Session& session, const QudaInvertParam& param) {
  OperatorSpec spec{.kind = kind_of(param),
                    .from_plain_links = false,
                    .clover_term = param.dslash_type == QUDA_TWISTED_CLOVER_DSLASH,
                    .kappa = param.kappa,
                    .mu = param.mu,
                    .epsilon = param.epsilon,
                    .clover_rho = param.clover_rho,
                    .tm_rho = param.tm_rho,
                    .mass = param.mass,
                    .directions = param.laplace3D};
  const Family family = family_of(param);
  if (family == Family::domain_wall) take_fifth_dimension(spec, param);
  if (family == Family::hasenbusch) spec.form = even_odd_form(param);
  require_set(members_of(spec));
  if (param.dirac_order == QUDA_CPS_WILSON_DIRAC_ORDER &&
      (family == Family::wilson || family == Family::hasenbusch || family == Family::twisted))
    spec.kappa *= session.resident.links(QUDA_WILSON_LINKS).factors().anisotropy;
  return spec;
}

Quarks quarks_of(Session& session, const QudaInvertParam& param) {
  return session.resident.quarks(operator_spec(session, param), c_name);
}

double kappa_5(const QudaInvertParam& param) {
  require(required(param.m5, "m5") != -5, "m5 is -5, where kappa_5 = 1 / (2 (5 + m5)) is infinite; m5 is minus the "
                                          "height of the wall, usually from -2 to -1");
  return 0.5 / (5 + param.m5);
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

} // namespace quiver::api
