#include "quarks.hpp"

#include "core/error.hpp"
#include "dirac/fifth_matrix.hpp"

#include <fmt/ranges.h>

namespace quiver::program {
namespace {

using Parameters = ActionEntry::Parameters;

constexpr int antiperiodic = -1;

Quarks make_wilson(const GaugeField& links, const Parameters& parameters) {
  return wilson_quarks(links, parameters.at("kappa"), {}, antiperiodic);
}

Quarks make_clover(const GaugeField& links, const Parameters& parameters) {
  return wilson_quarks(links, parameters.at("kappa"), parameters.at("csw"), antiperiodic);
}

Quarks make_twisted(const GaugeField& links, const Parameters& parameters) {
  const bool with_clover = parameters.contains("csw") && parameters.at("csw") != 0;
  return wilson_quarks(links, parameters.at("kappa"), with_clover ? std::optional(parameters.at("csw")) : std::nullopt,
                       antiperiodic, parameters.at("mu"));
}

Quarks make_mobius(const GaugeField& links, const Parameters& parameters) {
  const DomainWallSettings wall{parameters.at("mass"), -parameters.at("m5"), static_cast<int>(parameters.at("ls"))};
  return mobius_quarks(links, {wall, {parameters.at("b5")}, {parameters.at("c5")}}, antiperiodic);
}

// The operator would refuse the same values, but in the C API's terms.
void check_mobius(const Parameters& p) {
  const double ratio = (p.at("c5") * (4 - p.at("m5")) - 1) / (p.at("b5") * (4 - p.at("m5")) + 1);
  const auto on_each_slice = [&](double value) { return FifthMatrix::Diagonal(static_cast<int>(p.at("ls")), value); };
  try {
    const FifthMatrix inverse(p.at("mass"), on_each_slice(1), on_each_slice(0), on_each_slice(ratio));
  } catch (const Error&) {
    fail(
        "--m5 {}, --b5 {} and --c5 {} give a term within each site that cannot be inverted with --ls {} and --mass {}: "
        "(c5 (4 - m5) - 1) / (b5 (4 - m5) + 1) is {:.3g}, and should lie between -1 and 1; usually --m5 is below 2 and "
        "--mass below 1",
        p.at("m5"), p.at("b5"), p.at("c5"), p.at("ls"), p.at("mass"), ratio);
  }
}

Quarks make_laplace(const GaugeField& links, const Parameters& parameters) {
  return laplace_quarks(links, parameters.contains("directions") ? static_cast<int>(parameters.at("directions")) : 4);
}

Quarks make_staggered(const GaugeField& links, const Parameters& parameters) {
  return staggered_quarks(links, parameters.at("mass"), antiperiodic);
}

Quarks make_hisq(const GaugeField& links, const Parameters& parameters) {
  return hisq_quarks(links, parameters.at("mass"), antiperiodic);
}

// One copy of each field in double precision, and the operators' copies in all three formats.
constexpr double all_formats = 8 + 4 + 2;
constexpr double link_bytes(int reals) { return 4 * (sizeof(Link) + reals * all_formats); }
constexpr double clover_bytes = 2 * 72 * all_formats;

std::vector<std::string> all_parameters(const ActionEntry& action) {
  std::vector<std::string> names = action.parameters;
  names.insert(names.end(), action.optional_parameters.begin(), action.optional_parameters.end());
  return names;
}

bool takes(const ActionEntry& action, const std::string& parameter) {
  return std::ranges::count(all_parameters(action), parameter) > 0;
}

} // namespace

const std::vector<ParameterEntry>& parameter_table() {
  static const std::vector<ParameterEntry> table{
      {"kappa", "The hopping parameter in M = 1 - kappa D", Sign::positive},
      {"csw", "The clover coefficient", Sign::not_negative},
      {"mu", "The twisted mass, which adds 2 i kappa mu gamma_5 to M", Sign::any},
      {"mass", "The quark mass; a staggered M is 2 mass + D", Sign::positive},
      {"m5", "The height of the domain wall", Sign::positive},
      {"ls", "The extent of the fifth dimension", Sign::positive, {{2, most_slices}}},
      {"b5", "The Moebius coefficient b; 1 for Shamir quarks", Sign::positive},
      {"c5", "The Moebius coefficient c; 0 for Shamir quarks", Sign::any},
      {"directions", "3 leaves out time; the default is 4", Sign::positive, {{3, 4}}},
  };
  return table;
}

const std::vector<ActionEntry>& action_table() {
  static const std::vector<ActionEntry> table{
      {"wilson", {"kappa"}, 12, 1, "bicgstab", link_bytes(12), make_wilson},
      {"clover", {"kappa", "csw"}, 12, 1, "bicgstab", link_bytes(12) + clover_bytes, make_clover},
      {"staggered", {"mass"}, 3, 1, "cg", link_bytes(13), make_staggered},
      {"hisq", {"mass"}, 3, 3, "cg", link_bytes(18) + link_bytes(13), make_hisq},
      {"twisted-mass", {"kappa", "mu"}, 12, 1, "cg", link_bytes(12) + clover_bytes, make_twisted, {"csw"}},
      {"mobius", {"mass", "m5", "ls", "b5", "c5"}, 12, 1, "cg", link_bytes(12), make_mobius, {}, check_mobius},
      {"laplace", {}, 3, 1, "cg", link_bytes(12), make_laplace, {"directions"}},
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
            action->name, fmt::join(all_parameters(*action), " and --"), actions_with(name));
  for (const std::string& name : action->parameters)
    require(request.parameters.contains(name), "--action {} needs --{}", action->name, name);
  if (action->check != nullptr) action->check(request.parameters);
  return *action;
}

int slices_in(const QuarkRequest& request) {
  return request.parameters.contains("ls") ? static_cast<int>(request.parameters.at("ls")) : 1;
}

std::string describe(const QuarkRequest& request) {
  std::string text = request.action;
  for (const std::string& name : all_parameters(action_for(request)))
    if (request.parameters.contains(name)) text += fmt::format(", {} {}", name, request.parameters.at(name));
  return text;
}

} // namespace quiver::program
