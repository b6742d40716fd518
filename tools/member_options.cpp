#include "member_options.hpp"

#include "core/error.hpp"

#include <fmt/ranges.h>

namespace quiver::program {
namespace {

// Those of its kind, without the choice of the kind itself.
Members parameters_of(OperatorSpec& quarks) {
  Members parameters = offered(members_of(quarks));
  std::erase_if(parameters, [](const Member& member) { return member.need == Need::none || !number_in(member); });
  return parameters;
}

bool lists(const Members& members, std::string_view name) {
  return std::ranges::find(members, name, &Member::name) != members.end();
}

} // namespace

std::string option_name(std::string_view member) {
  if (member == "tolerance") return "--tol";
  if (member == "max_iterations") return "--max-iter";
  std::string name = "--" + std::string(member);
  std::ranges::replace(name, '_', '-');
  return name;
}

Members offered(Members members) {
  std::erase_if(members, [](const Member& member) { return member.help.empty(); });
  return members;
}

std::optional<double> number_in(const Member& member) {
  if (const auto* real = std::get_if<double*>(&member.value)) return **real;
  if (const auto* whole = std::get_if<int*>(&member.value)) return **whole;
  if (const auto* values = std::get_if<Coefficients*>(&member.value)) return (*values)->at(0).real();
  return {};
}

std::string list_in(const Member& member) {
  const auto* values = std::get_if<Coefficients*>(&member.value);
  if (values == nullptr || ((*values)->size() == 1 && (*values)->front().imag() == 0)) return "";
  std::string text;
  for (const std::complex<double> z : **values)
    text += fmt::format("{}{}{:+}i", text.empty() ? "" : ",", z.real(), z.imag());
  return text;
}

std::string actions_with(std::string_view member) {
  return kinds_where([&](OperatorSpec& quarks) { return lists(parameters_of(quarks), member); });
}

void check_quark_options(OperatorSpec quarks, const Given& given) {
  const char* action = traits_of(quarks).name;
  const Members parameters = parameters_of(quarks);
  std::vector<std::string> names;
  for (const Member& parameter : parameters) names.push_back(option_name(parameter.name));
  for (const std::string_view name : given)
    require(name == "action" || lists(parameters, name),
            "{} does not apply to --action {}, which takes {}; it is for {}", option_name(name), action,
            fmt::join(names, " and "), actions_with(name));
  for (const Member& parameter : parameters)
    require(parameter.need == Need::optional || given.contains(parameter.name), "--action {} needs {}", action,
            option_name(parameter.name));
  check(quarks, option_name);
}

std::string describe(OperatorSpec quarks) {
  OperatorSpec usual{quarks.kind};
  const Members defaults = parameters_of(usual);
  std::string text = traits_of(quarks).name;
  for (int k = 0; const Member& parameter : parameters_of(quarks)) {
    const bool is_default = number_in(parameter) == number_in(defaults.at(k++));
    if (const std::string list = list_in(parameter); !list.empty())
      text += fmt::format(", {} {}", parameter.name, list);
    else if (parameter.need == Need::required || !is_default)
      text += fmt::format(", {} {}", parameter.name, number_in(parameter).value_or(0));
  }
  return text;
}

} // namespace quiver::program
