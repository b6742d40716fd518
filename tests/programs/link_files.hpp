// Gauge files, to and from the global links of the host reference. Neither call is collective.
#pragma once

#include "reference/fields.hpp"

#include <string>

namespace quiver::programs {

// Throws unless the file holds this lattice.
reference::Links read_link_file(const std::string& path, const reference::Lattice& lattice);
// As ILDG, in double precision.
void write_link_file(const std::string& path, const reference::Links& links);

} // namespace quiver::programs
