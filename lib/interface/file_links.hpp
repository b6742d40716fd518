// Links that a caller asks for by the name of their file.
#pragma once

#include "fields/gauge_field.hpp"
#include "io/gauge_file.hpp"

namespace quiver::api {

// Collective.
GaugeHeader header_on_all_ranks(const Communicator& comm, const std::string& path);

// Verified against the header, with rounding errors projected away. The lattice must be the file's. Collective.
GaugeField links_of_file(const Lattice& lattice, const GaugeHeader& header);

} // namespace quiver::api
