// Measurements on MILC's own arrays. The Polyakov loop and the momenta are summed where they lie, on the host, since
// each number is used once and sending it to the device would take longer.
#include "fields/caller_array.hpp"
#include "gauge/observables.hpp"
#include "interface/milc/params.hpp"

namespace quiver::api::milc {
namespace {

// Four matrices at each site, as a member of a structure or as a plain array.
struct SiteMember {
  std::byte* first;
  std::size_t stride;
  Format format;

  [[nodiscard]] CallerArray at(std::size_t site) const { return {first + site * stride, format}; }
};

enum class Part { links, momenta };

SiteMember member_of(const QudaMILCSiteArg_t* fields, Part member, int precision) {
  require_pointer(fields, "the site argument");
  const bool links = member == Part::links;
  const char* name = links ? "the links" : "the momenta";
  const Format format = format_of(precision, "the precision");
  const std::size_t real = bytes_per_real(format);
  const std::size_t bytes = real * 4 * (links ? 18 : 10);
  if (fields->site == nullptr) {
    void* array = links ? fields->link : fields->mom;
    require_pointer(array, name);
    return {static_cast<std::byte*>(array), bytes, format};
  }
  const std::size_t offset = links ? fields->link_offset : fields->mom_offset;
  require(offset <= fields->size && bytes <= fields->size - offset && offset % real == 0 && fields->size % real == 0,
          "{}, of {} bytes, do not lie aligned at offset {} of a site structure of {} bytes", name, bytes, offset,
          fields->size);
  return {static_cast<std::byte*>(fields->site) + offset, fields->size, format};
}

// The product of this rank's time links above each spatial point.
std::vector<Link> time_lines(const SiteMember& links, const Extents& local) {
  const std::int64_t volume = volume_of(local);
  std::vector<Link> lines(volume / local[3], Link::identity());
  for (std::int64_t n = 0; n < volume; n++) {
    const CallerArray site = links.at((index_of(quiver::parity_of(coords_of(n, local))) * volume + n) / 2);
    Link u;
    for (int k = 0; k < 9; k++) u[k / 3][k % 3] = site.get(3 * 9 + k);
    Link& line = lines[n % lines.size()];
    line = line * u;
  }
  return lines;
}

std::array<double, 2> polyakov_loop(const Lattice& lattice, const SiteMember& links) {
  const Communicator& comm = lattice.context().comm;
  std::vector<Link> loops = time_lines(links, lattice.local());
  // The pieces go round the ring of ranks. Each rank closes every loop, from its own start, which a trace ignores.
  std::vector<Link> piece = loops;
  std::vector<Link> next(piece.size());
  for (int turn = 1; turn < comm.grid()[3]; turn++) {
    comm.shift(std::as_writable_bytes(std::span(next)), std::as_bytes(std::span(piece)), 3, -1);
    piece.swap(next);
    for (std::size_t i = 0; i < loops.size(); i++) loops[i] = loops[i] * piece[i];
  }
  Complex<double> sum{};
  for (const Link& loop : loops) sum = sum + trace(loop);
  const double count = static_cast<double>(loops.size()) * comm.size();
  std::array mean{sum.re / count, sum.im / count};
  comm.sum(mean);
  return mean;
}

// A momentum is its three entries above the diagonal, the imaginary parts of the diagonal, and one real of padding.
// Subtracting the mean of 4 from each keeps the sum, and so its rounding error, small.
double momentum_action(const Lattice& lattice, const SiteMember& momenta) {
  double sum = 0;
  for (int site = 0; site < lattice.volume(); site++)
    for (int mu = 0; mu < 4; mu++) {
      double term = -4;
      for (int k = 0; k < 9; k++) {
        const double p = momenta.at(site).real(10 * mu + k);
        term += k < 6 ? p * p : p * p / 2;
      }
      sum += term;
    }
  lattice.context().comm.sum({&sum, 1});
  return sum;
}

} // namespace
} // namespace quiver::api::milc

using namespace quiver;
using namespace quiver::api;
using namespace quiver::api::milc;

// The staggered phases give every plaquette a factor of -1, and the boundary sign drops out.
void qudaPlaquettePhased(int precision, double means[3], QudaMILCSiteArg_t* fields, int phases_in) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(means, "the result");
    const SiteMember member = member_of(fields, Part::links, precision);
    GaugeField links(lattice_of(session));
    links.upload(member.first, {.order = LinkOrder::by_site, .format = member.format, .site_bytes = member.stride});
    const Plaquette mean = plaquette(links);
    const double sign = phases_in != 0 ? -1 : 1;
    std::ranges::copy(std::array{sign * mean.all, sign * mean.spatial, sign * mean.temporal}, means);
  });
}

// Time links have no staggered phase, and every loop crosses the boundary once.
void qudaPolyakovLoopPhased(int precision, double loop[2], int direction, QudaMILCSiteArg_t* fields, int phases_in) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(loop, "the result");
    require(direction == 3, "the direction is {}, which is not supported; it must be 3, for time", direction);
    const auto mean = polyakov_loop(lattice_of(session), member_of(fields, Part::links, precision));
    for (int part = 0; part < 2; part++) loop[part] = phases_in != 0 ? -mean[part] : mean[part];
  });
}

double qudaMomAction(int precision, QudaMILCSiteArg_t* fields) {
  double action = 0;
  with_layout(__func__, [&](Session& session) {
    action = momentum_action(lattice_of(session), member_of(fields, Part::momenta, precision));
  });
  return action;
}
