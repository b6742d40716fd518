#include "interface/file_links.hpp"

#include "gauge/observables.hpp"
#include "gauge/transform.hpp"
#include "interface/guard.hpp"
#include "interface/translate.hpp"

#include <quiver.h>

namespace quiver::api {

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

} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

void quiverGaugeFileExtents(const char* path, int extents[4]) {
  guarded(__func__, [&] {
    require_pointer(path, "the path");
    require_pointer(extents, "the extents");
    std::ranges::copy(read_gauge_header(path).extents, extents);
  });
}

void quiverReadGaugeFile(const char* path, void* links, QudaGaugeParam* param) {
  in_session(__func__, param, [&](Session& session, QudaGaugeParam& p) {
    require_pointer(path, "the path");
    require_pointer(links, "the links");
    const LinkLayout layout = link_layout(p);
    const Lattice lattice = session.lattice_for(p);
    links_of_file(lattice, header_on_all_ranks(session.context.comm, path)).download(links, layout);
  });
}
