#include "gauge/observables.hpp"

#include "core/matrix_functions.hpp"
#include "fields/site_launch.hpp"

namespace quiver {
namespace {

// Rows 0 to 2 are the planes xy, xz and yz, and rows 3 to 5 are xt, yt and zt.
struct PlaquetteTrace {
  GaugeView u;

  QUIVER_INLINE double operator()(const Coords& x, int plane) const {
    const int nu = plane == 0 ? 1 : plane < 3 ? 2 : 3;
    const int mu = plane - nu * (nu - 1) / 2;
    return re_dot(u.get(x, nu) * u.get(u.shift(x, nu, 1), mu), u.get(x, mu) * u.get(u.shift(x, mu, 1), nu));
  }
};

struct LinkTrace {
  GaugeView u;

  QUIVER_INLINE double operator()(const Coords& x, int mu) const { return trace(u.get(x, mu)).re; }
};

double diagonal_entries(const Lattice& lattice) { return 3 * static_cast<double>(volume_of(lattice.global())); }

} // namespace

Plaquette plaquette(const GaugeField& links) {
  links.require_border(1, "the plaquette");
  const Lattice& lattice = links.lattice();
  const std::vector<double> planes = sum_over_sites(lattice, {"plaquette", 6, 4, 2}, PlaquetteTrace{links.read()});
  const double spatial = (planes[0] + planes[1] + planes[2]) / (3 * diagonal_entries(lattice));
  const double temporal = (planes[3] + planes[4] + planes[5]) / (3 * diagonal_entries(lattice));
  return {(spatial + temporal) / 2, spatial, temporal};
}

double link_trace(const GaugeField& links) {
  const std::vector<double> traces =
      sum_over_sites(links.lattice(), {"link_trace", 4, 1, 0}, LinkTrace{links.read_own_sites()});
  return (traces[0] + traces[1] + traces[2] + traces[3]) / (4 * diagonal_entries(links.lattice()));
}

} // namespace quiver
