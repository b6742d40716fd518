#include "quarks.hpp"

#include "core/error.hpp"
#include "dirac/staggered.hpp"
#include "dirac/wilson.hpp"
#include "gauge/smearing.hpp"
#include "gauge/transform.hpp"

#include <fmt/ranges.h>

namespace quiver::program {
namespace {

using Parameters = ActionEntry::Parameters;

constexpr int antiperiodic = -1;

std::unique_ptr<Links> compressed(GaugeField field, Recon recon, LinkFactors factors = {}, int reach = 1) {
  auto links = std::make_unique<Links>(std::move(field), factors, reach, reach == 1 ? "links" : "long links");
  for (const Format format : {Format::f64, Format::f32, Format::i16}) links->prefer(format, recon);
  return links;
}

// With a clover term if there is a csw.
Quarks make_wilson(GaugeField links, const Parameters& parameters) {
  const double kappa = parameters.at("kappa");
  multiply_by_signs(links, {.time_boundary = antiperiodic});
  Quarks quarks;
  if (parameters.contains("csw")) quarks.clover = std::make_unique<CloverField>(links, kappa * parameters.at("csw"));
  quarks.links = compressed(std::move(links), Recon::r12, {.time_boundary = antiperiodic});
  quarks.action = std::make_unique<Wilson>(*quarks.links, WilsonSettings{kappa, quarks.clover.get()});
  return quarks;
}

Quarks staggered_on(std::unique_ptr<Links> links, std::unique_ptr<Links> long_links, double mass) {
  Quarks quarks;
  quarks.action = std::make_unique<Staggered>(*links, StaggeredSettings{mass, long_links.get()});
  quarks.links = std::move(links);
  quarks.long_links = std::move(long_links);
  quarks.residual_ratio = 2 * mass;
  return quarks;
}

Quarks make_staggered(GaugeField links, const Parameters& parameters) {
  multiply_by_signs(links, {.time_boundary = antiperiodic, .staggered = true});
  return staggered_on(compressed(std::move(links), Recon::r13), nullptr, parameters.at("mass"));
}

Quarks make_hisq(GaugeField links, const Parameters& parameters) {
  multiply_by_signs(links, {.time_boundary = antiperiodic, .staggered = true});
  GaugeField unitary(links.lattice(), 2);
  make_fat_links(unitary, links, hisq_first_step);
  project_to_u3(unitary);
  GaugeField fat(links.lattice());
  make_fat_links(fat, unitary, hisq_second_step);
  make_long_links(links, unitary, hisq_second_step.naik);
  auto fat_links = std::make_unique<Links>(std::move(fat), LinkFactors{}, 1, "fat links");
  return staggered_on(std::move(fat_links), compressed(std::move(links), Recon::r13, {}, 3), parameters.at("mass"));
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
      {"clover", {"kappa", "csw"}, 12, 1, "bicgstab", link_bytes(12) + clover_bytes, make_wilson},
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
