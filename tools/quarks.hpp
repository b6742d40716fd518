// The actions that the program offers. Quarks are periodic in space and antiperiodic in time. A new action is a
// function that makes it and a row in action_table(); its options follow from the row.
#pragma once

#include "commands.hpp"
#include "quarks/quarks.hpp"

namespace quiver::program {

enum class Sign { positive, not_negative, any };

struct ParameterEntry {
  std::string name;
  std::string help;
  Sign sign;
  std::optional<std::pair<int, int>> whole = {}; // the range, if it is a whole number
};

struct ActionEntry {
  using Parameters = std::map<std::string, double>;

  std::string name;
  std::vector<std::string> parameters; // those that are required
  int sources;                         // components at a four-dimensional site
  int reach;                           // of its longest hop
  std::string solver;                  // the default
  double bytes_per_site;               // of all its fields, at their peak
  // From plain SU(3) links. Collective.
  Quarks (*make)(const GaugeField& links, const Parameters& parameters);
  std::vector<std::string> optional_parameters = {};
  // Throws if the values do not go together.
  void (*check)(const Parameters& parameters) = nullptr;
};

const std::vector<ParameterEntry>& parameter_table();
const std::vector<ActionEntry>& action_table();

// "wilson, clover"
std::string actions_with(const std::string& parameter);

// Throws if a parameter is missing, is not one of the action's, or does not go with the others.
const ActionEntry& action_for(const QuarkRequest& request);

// The extent of the fifth dimension, or 1.
int slices_in(const QuarkRequest& request);

// "clover, kappa 0.13, csw 1.769"
std::string describe(const QuarkRequest& request);

} // namespace quiver::program
