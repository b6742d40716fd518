#include "quarks.hpp"

#include "core/error.hpp"

#include <fmt/ranges.h>

namespace quiver::program {
namespace {

using Parameters = ActionEntry::Parameters;

constexpr int antiperiodic = -1;

Quarks make_wilson(GaugeField links, const Parameters& parameters) {
  return wilson_quarks(std::move(links), parameters.at("kappa"), {}, antiperiodic);
}

Quarks make_clover(GaugeField links, const Parameters& parameters) {
  return wilson_quarks(std::move(links), parameters.at("kappa"), parameters.at("csw"), antiperiodic);
}

Quarks make_staggered(GaugeField links, const Parameters& parameters) {
  return staggered_quarks(std::move(links), parameters.at("mass"), antiperiodic);
}

Quarks make_hisq(GaugeField links, const Parameters& parameters) {
  return hisq_quarks(std::move(links), parameters.at("mass"), antiperiodic);
}

// One copy of each field in double precision, and the operators' copies in all three formats.
constexpr double all_formats = 8 + 4 + 2;
constexpr double link_bytes(int reals) { return 4 * (sizeof(Link) + reals * all_formats); }
constexpr double clover_bytes = 2 * 72 * all_formats;

bool takes(const ActionEntry& action, const std::string& parameter) {
  return std::ranges::count(action.parameters, parameter) > 0;
}

} // namespace

const std::vector<ParameterEntry>& parameter_table() {
  static const std::vector<ParameterEntry> table{
      {"kappa", "The hopping parameter in M = 1 - kappa D", Sign::positive},
      {"csw", "The clover coefficient", Sign::not_negative},
      {"mass", "The quark mass in M = 2 mass + D", Sign::positive},
  };
  return table;
}

const std::vector<ActionEntry>& action_table() {
  static const std::vector<ActionEntry> table{
      {"wilson", {"kappa"}, 12, 1, "bicgstab", link_bytes(12), make_wilson},
      {"clover", {"kappa", "csw"}, 12, 1, "bicgstab", link_bytes(12) + clover_bytes, make_clover},
      {"staggered", {"mass"}, 3, 1, "cg", link_bytes(13), make_staggered},
      {"hisq", {"mass"}, 3, 3, "cg", link_bytes(18) + link_bytes(13), make_hisq},
  };
  return table;
}

std::string actions_with(const std::string& parameter) {
  std::vector<std::string> names;
  for (const ActionEntry& action : action_table())
    if (takes(action, parameter)) names.push_back(action.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

const ActionEntry& action_for(const QuarkRequest& request) {
  const auto action = std::ranges::find(action_table(), request.action, &ActionEntry::name);
  require(action != action_table().end(), "there is no action '{}'", request.action);
  for (const auto& [name, value] : request.parameters)
    require(takes(*action, name), "--{} does not apply to --action {}, which takes --{}; it is for {}", name,
            action->name, fmt::join(action->parameters, " and --"), actions_with(name));
  for (const std::string& name : action->parameters)
    require(request.parameters.contains(name), "--action {} needs --{}", action->name, name);
  return *action;
}

std::string describe(const QuarkRequest& request) {
  std::string text = request.action;
  for (const std::string& name : action_for(request).parameters)
    text += fmt::format(", {} {}", name, request.parameters.at(name));
  return text;
}

} // namespace quiver::program
