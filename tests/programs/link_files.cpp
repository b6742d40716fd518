#include "programs/link_files.hpp"

#include "core/error.hpp"
#include "io/gauge_file.hpp"
#include "reference/gauge.hpp"

namespace quiver::programs {
namespace {

using reference::Index;
using reference::Links;

// Calls visit(entry, place of its real part in a file's order) for each entry of each link.
template <class AnyLinks, class Visit> void for_each_entry(AnyLinks& links, const Visit& visit) {
  for (Index n = 0; n < links.lattice.volume(); n++) {
    const Coords x = coords_of(n, links.lattice.extents());
    for (int mu = 0; mu < 4; mu++)
      for (int k = 0; k < 9; k++) visit(links(x, mu).entries[k], n * link_reals_per_site + mu * reals_per_link + 2 * k);
  }
}

double link_trace(const Links& links) {
  double sum = 0;
  for (const reference::ColourMatrix& u : links.values) sum += trace(u).real();
  return sum / (3 * static_cast<double>(links.values.size()));
}

GaugeHeader read_header(const std::string& path, const Extents& extents) {
  try {
    return read_gauge_header(path);
  } catch (const Error&) { // some files do not give their extents; any other fault is found again
    return read_gauge_header(path, extents);
  }
}

} // namespace

Links read_link_file(const std::string& path, const reference::Lattice& lattice) {
  const GaugeHeader header = read_header(path, lattice.extents());
  require(header.extents == lattice.extents(), "'{}' holds a {} lattice, but --dim times --gridsize is {}", path,
          to_string(header.extents), to_string(lattice.extents()));
  const std::vector<double> reals = read_links(header, Communicator());
  Links links(lattice);
  for_each_entry(links, [&](reference::Complex& entry, Index place) { entry = {reals[place], reals[place + 1]}; });
  verify_observables(header, reference::plaquette(links)[0], link_trace(links));
  return reference::reunitarise(std::move(links));
}

void write_link_file(const std::string& path, const Links& links) {
  std::vector<double> reals(links.lattice.volume() * link_reals_per_site);
  for_each_entry(links, [&](const reference::Complex& entry, Index place) {
    reals[place] = entry.real();
    reals[place + 1] = entry.imag();
  });
  write_links(path, OutputFormat::ildg, reals, links.lattice.extents(), Communicator(), reference::plaquette(links)[0],
              link_trace(links));
}

} // namespace quiver::programs
