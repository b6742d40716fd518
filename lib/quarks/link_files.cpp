#include "quarks/link_files.hpp"

#include "core/error.hpp"
#include "gauge/observables.hpp"
#include "gauge/transform.hpp"
#include "runtime/context.hpp"

namespace quiver {

GaugeHeader header_on_all_ranks(const Communicator& comm, const std::string& path) {
  GaugeHeader header;
  comm.fail_together([&] { header = read_gauge_header(path); });
  return header;
}

GaugeField links_of_file(const Lattice& lattice, const GaugeHeader& header) {
  const Communicator& comm = lattice.context().comm;
  comm.fail_together([&] {
    require(header.extents == lattice.global(), "'{}' holds a {} lattice, but {} on each of {} ranks makes {}",
            header.path, to_string(header.extents), to_string(lattice.local()), to_string(comm.grid()),
            to_string(lattice.global()));
  });
  GaugeField field(lattice);
  field.upload(read_links(header, comm).data(), {});
  verify_observables(header, plaquette(field).all, link_trace(field));
  reunitarise(field);
  return field;
}

void write_links(const std::string& path, OutputFormat format, const GaugeField& links, std::optional<int> bits) {
  const Lattice& lattice = links.lattice();
  std::vector<double> on_host(std::size_t{link_reals_per_site} * lattice.volume());
  links.download(on_host.data(), {});
  const double mean = plaquette(links).all;
  write_links(path, format, on_host, lattice.global(), links.context().comm, mean, link_trace(links), bits);
}

} // namespace quiver
