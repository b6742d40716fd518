// Fields of links, from gauge files and to them. Every call is collective.
#pragma once

#include "fields/gauge_field.hpp"
#include "io/gauge_file.hpp"

namespace quiver {

GaugeHeader header_on_all_ranks(const Communicator& comm, const std::string& path);
// Verified against the header, with rounding errors projected away. The lattice must be the file's.
GaugeField links_of_file(const Lattice& lattice, const GaugeHeader& header);
void write_links(const std::string& path, OutputFormat format, const GaugeField& links, std::optional<int> bits = {});

} // namespace quiver
