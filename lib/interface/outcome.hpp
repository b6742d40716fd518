// What quiver.h reports about earlier calls.
#pragma once

#include "solvers/settings.hpp"

#include <optional>
#include <string>

namespace quiver::api {

struct Outcome {
  std::optional<std::string> error;
  std::vector<Ending> endings; // of the latest solve, unless a call has failed since
};

Outcome& last_outcome();

} // namespace quiver::api
