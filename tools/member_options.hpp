// The members of the specifications that the program offers as options: their spelling, and how they go together.
#pragma once

#include "quarks/solver_spec.hpp"

#include <set>

namespace quiver::program {

// "--kappa"
std::string option_name(std::string_view member);

// Those that are options.
Members offered(Members members);
// Empty for a choice.
std::optional<double> number_in(const Member& member);
// Coefficients as their option takes them. Empty unless they are several, or complex.
std::string list_in(const Member& member);

// "wilson, clover"
std::string actions_with(std::string_view member);

// The members for which an option was given.
using Given = std::set<std::string_view>;

// Throws if a parameter is missing, is not one of the action's, or does not go with the others.
void check_quark_options(OperatorSpec quarks, const Given& given);

// "clover, kappa 0.13, csw 1.769"
std::string describe(OperatorSpec quarks);

} // namespace quiver::program
