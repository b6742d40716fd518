#include "quarks/operator_spec.hpp"

#include "core/error.hpp"
#include "dirac/domain_wall.hpp"

#include <fmt/ranges.h>

namespace quiver {
namespace {

constexpr std::array kinds_on_plain_links{QuarkKind::wilson, QuarkKind::clover,       QuarkKind::staggered,
                                          QuarkKind::hisq,   QuarkKind::twisted_mass, QuarkKind::mobius,
                                          QuarkKind::laplace};

Choice choice_of_kind(OperatorSpec& spec) {
  std::vector<std::pair<std::string, QuarkKind>> named;
  named.reserve(kinds_on_plain_links.size());
  for (const QuarkKind kind : kinds_on_plain_links) named.emplace_back(traits_of({kind}).name, kind);
  return choice_of(spec.kind, named, traits_of(spec).name);
}

// The operator would refuse the same values, but in its own terms.
void check_fifth_dimension(const OperatorSpec& spec, Spelling name) {
  for (const auto& [member, values] : {std::pair{"b5", &spec.b5}, {"c5", &spec.c5}})
    require(values->size() == 1 || std::ssize(*values) == spec.ls,
            "{} has {} values, and {} is {}; give one, or one for each slice", name(member), values->size(), name("ls"),
            spec.ls);
  if (spec.b5.size() > 1 || spec.c5.size() > 1 || spec.b5[0].imag() != 0 || spec.c5[0].imag() != 0) return;
  const double b = spec.b5[0].real();
  const double c = spec.c5[0].real();
  const double ratio = (c * (4 - spec.m5) - 1) / (b * (4 - spec.m5) + 1);
  const auto on_each_slice = [&](double value) { return FifthMatrix::Diagonal(spec.ls, value); };
  try {
    const FifthMatrix inverse(spec.mass, on_each_slice(1), on_each_slice(0), on_each_slice(ratio));
  } catch (const Error&) {
    fail("{0} {1}, {2} {3} and {4} {5} give a term within each site that cannot be inverted with {6} {7} and {8} {9}: "
         "(c5 (4 - m5) - 1) / (b5 (4 - m5) + 1) is {10:.3g}, and should lie between -1 and 1; usually {0} is below 2 "
         "and "
         "{8} below 1",
         name("m5"), spec.m5, name("b5"), b, name("c5"), c, name("ls"), spec.ls, name("mass"), spec.mass, ratio);
  }
}

} // namespace

bool OperatorSpec::has_clover() const {
  if (kind == QuarkKind::twisted_mass || kind == QuarkKind::twisted_doublet)
    return from_plain_links ? csw != 0 : clover_term;
  return kind == QuarkKind::clover || kind == QuarkKind::hasenbusch_twist;
}

Choice choice_of(Dagger dagger) { return {dagger == Dagger::yes ? "yes" : "no"}; }

Choice choice_of(const std::optional<EvenOdd>& form) {
  if (!form) return {"none"};
  return {fmt::format("{},{}", form->parity == Parity::even ? "even" : "odd",
                      form->symmetric ? "symmetric" : "asymmetric")};
}

Members members_of(OperatorSpec& spec) {
  using enum QuarkKind;
  const bool plain = spec.from_plain_links;
  const auto is = [&](auto... kinds) { return ((spec.kind == kinds) || ...); };
  const auto physical = [&](Limits limits) { return plain ? limits : Limits{}; };
  const Limits positive = physical(Limits::above(0, largest_parameter));
  const Limits bounded = physical(Limits::from(-largest_parameter, largest_parameter));
  const bool twisted = is(twisted_mass, twisted_doublet);
  const bool walls = is(mobius, domain_wall);
  return {
      {"action", choice_of_kind(spec), Need::required, {}, "the kind of quark; laplace is for eigen alone"},
      {"kappa", &spec.kappa, needed_if(!is(staggered, hisq) && !walls && !(plain && is(laplace))), positive,
       "The hopping parameter in M = 1 - kappa D"},
      {"mu", &spec.mu, needed_if(twisted || is(hasenbusch_twist)), bounded,
       "The twisted mass, which adds 2 i kappa mu gamma_5 to M"},
      {"csw", &spec.csw, plain && twisted ? Need::optional : needed_if(plain && spec.has_clover()),
       Limits::from(0, largest_parameter), "The clover coefficient"},
      {"mass", &spec.mass, needed_if(is(staggered, hisq) || walls), positive,
       "The quark mass; a staggered M is 2 mass + D"},
      {"m5", &spec.m5, needed_if(walls), positive, "The height of the domain wall"},
      {"ls", &spec.ls, needed_if(walls), Limits::from(2, most_slices), "The extent of the fifth dimension"},
      {"b5", &spec.b5, needed_if(is(mobius)), positive,
       "The Moebius coefficient b: 1 for Shamir quarks, or one for each slice as 1.2+0.1i,1.2-0.1i,..."},
      {"c5", &spec.c5, needed_if(is(mobius)), bounded, "The Moebius coefficient c; 0 for Shamir quarks"},
      {"directions", &spec.directions, is(laplace) ? Need::optional : Need::none, Limits::from(3, 4),
       "3 leaves out time; the default is 4"},
      {"epsilon", &spec.epsilon, needed_if(is(twisted_doublet))},
      {"eofa_shift", &spec.eofa_shift, needed_if(spec.eofa_shift != 0)},
      {"eofa_pm", &spec.eofa_pm, needed_if(spec.eofa_shift != 0)},
      {"mq1", &spec.mq1, needed_if(spec.eofa_shift != 0)},
      {"mq2", &spec.mq2, needed_if(spec.eofa_shift != 0)},
      {"mq3", &spec.mq3, needed_if(spec.eofa_shift != 0)},
      {"clover_term", &spec.clover_term, needed_if(!plain && twisted)},
      {"clover_rho", &spec.clover_rho, needed_if(!plain && spec.has_clover())},
      {"tm_rho", &spec.tm_rho, needed_if(!plain && is(twisted_mass) && spec.has_clover())},
      {"time_boundary", &spec.time_boundary, needed_if(plain && !is(laplace))},
      {"even_odd", choice_of(spec.form), needed_if(is(hasenbusch_twist))},
      {"dagger", choice_of(spec.dagger)},
  };
}

void check(OperatorSpec spec, Spelling spelling) {
  check_limits(members_of(spec), spelling);
  if (spec.from_plain_links && spec.kind == QuarkKind::mobius) check_fifth_dimension(spec, spelling);
}

void check(OperatorSpec spec, const Communicator& comm, Spelling spelling) {
  require_agreement(comm, "the operator", members_of(spec), spelling);
  check(spec, spelling);
}

OperatorTraits traits_of(const OperatorSpec& spec) {
  const auto like_wilson = [&](const char* name, Method method, bool coarsenable, int flavours = 1) {
    return OperatorTraits{.name = name,
                          .shape = {12, 2, flavours},
                          .usual_method = method,
                          .coarsenable = coarsenable,
                          .time_hop = 2 * spec.kappa};
  };
  const auto like_staggered = [&](const char* name, int link_reals, int reach) {
    return OperatorTraits{.name = name,
                          .shape = Shape::staggered(2),
                          .usual_method = Method::cg,
                          .link_reals = link_reals,
                          .reach = reach,
                          .reduced_hermitian = true,
                          .residual_ratio = 2 * std::abs(spec.mass),
                          .normal_hops = 2};
  };
  switch (spec.kind) {
  case QuarkKind::wilson: return like_wilson("wilson", Method::bicgstab, true);
  case QuarkKind::clover: return like_wilson("clover", Method::bicgstab, true);
  case QuarkKind::twisted_mass: return like_wilson("twisted-mass", Method::cg, true);
  case QuarkKind::twisted_doublet: return like_wilson("twisted-doublet", Method::cg, false, 2);
  case QuarkKind::hasenbusch_twist: return like_wilson("hasenbusch-twist", Method::cg, false);
  case QuarkKind::staggered: return like_staggered("staggered", 13, 1);
  case QuarkKind::hisq: return like_staggered("hisq", 18 + 13, 3);
  case QuarkKind::mobius: return {"mobius", {12, 2, spec.ls}, Method::cg};
  case QuarkKind::domain_wall: return {"domain-wall", {12, 2, spec.ls}, Method::cg};
  case QuarkKind::laplace: break;
  }
  return {.name = "laplace",
          .shape = Shape::staggered(2),
          .usual_method = Method::cg,
          .coarsenable = true,
          .hermitian = true,
          .time_hop = spec.directions == 4 ? 1.0 : 0.0};
}

std::string kinds_where(const std::function<bool(OperatorSpec&)>& holds) {
  std::vector<std::string> names;
  for (const QuarkKind kind : kinds_on_plain_links)
    if (OperatorSpec spec{kind}; holds(spec)) names.emplace_back(traits_of(spec).name);
  return fmt::format("{}", fmt::join(names, ", "));
}

} // namespace quiver
