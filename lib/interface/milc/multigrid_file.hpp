// The file that MILC's MGparams names: a key and its values on each line. All but the names of vector files describe a
// Kaehler-Dirac multigrid, and are hints.
#pragma once

#include "runtime/context.hpp"

namespace quiver::api::milc {

// Those of the finest level that has one. Either may be empty.
struct VectorFiles {
  std::string in;
  std::string out;
};

// An unknown key, or one with too few values, gets a warning. Collective.
VectorFiles read_multigrid_file(const Context& context, const std::string& path);

} // namespace quiver::api::milc
