// The functions of quiver.h that read gauge files.
#include "interface/guard.hpp"
#include "interface/translate.hpp"
#include "quarks/link_files.hpp"

#include <quiver.h>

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
