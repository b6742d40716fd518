// A specification lists its members once. Checks, agreement between ranks, options and JSON all go by that list.
#pragma once

#include "comm/communicator.hpp"

#include <cmath>
#include <complex>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace quiver {

// The values that a number may take. It must also be finite.
struct Limits {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  bool excludes_least = false;
  bool excludes_most = false;

  static constexpr Limits from(double least, double most = HUGE_VAL) { return {least, most}; }
  static constexpr Limits above(double least, double most = HUGE_VAL) { return {least, most, true}; }
  static constexpr Limits between(double least, double most) { return {least, most, true, true}; }

  [[nodiscard]] bool admits(double value) const;
  // What a value that is not admitted must be: "above 0 and below 1".
  [[nodiscard]] std::string demand(double value) const;
};

// A member whose values have names.
struct Choice {
  std::string chosen;
  std::vector<std::string> offered = {};
  std::function<void(std::size_t)> choose = {}; // takes an index into `offered`
};

template <class T> Choice choice_of(T& value, std::vector<std::pair<std::string, T>> named, std::string otherwise) {
  Choice choice{std::move(otherwise), {}, [&value, named](std::size_t k) { value = named[k].second; }};
  for (const auto& [name, meaning] : named) {
    choice.offered.push_back(name);
    if (meaning == value) choice.chosen = name;
  }
  return choice;
}

// One value for all slices of a fifth dimension, or one for each. Limits apply to the real parts.
using Coefficients = std::vector<std::complex<double>>;

// Whether a specification, as it stands, reads a member.
enum class Need { none, optional, required };

constexpr Need needed_if(bool read) { return read ? Need::required : Need::none; }

// It points into the specification that it was listed from.
struct Member {
  std::string_view name;
  std::variant<double*, int*, bool*, std::vector<double>*, Coefficients*, Choice> value;
  Need need = Need::required;
  Limits limits = {};
  std::string_view help = {}; // members that have one are options of the program, and keys of its JSON
};

using Members = std::vector<Member>;

// What the users of a front end call a member.
using Spelling = std::string (*)(std::string_view name);
inline std::string as_listed(std::string_view name) { return std::string(name); }

// Throws if a member that is read is beyond its limits.
void check_limits(const Members& members, Spelling spelling);
// Throws on all ranks if one of them differs between ranks. Collective.
void require_agreement(const Communicator& comm, std::string_view what, const Members& members, Spelling spelling);

} // namespace quiver
