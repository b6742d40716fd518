#include "gauge/observables.hpp"

#include "gauge/link_launch.hpp"
#include "target/compile.hpp"

namespace quiver {
namespace {

struct MeasureArgs {
  Geometry geometry;
  GaugeView links;
};

// Rows 0 to 2 are the planes xy, xz and yz, and rows 3 to 5 are xt, yt and zt.
struct SumPlaquettes {
  using Args = MeasureArgs;
  static constexpr int sums = 1;

  static QUIVER_INLINE void run(double (&sum)[sums], const Args& a, int item, int plane) {
    const int nu = plane == 0 ? 1 : plane < 3 ? 2 : 3;
    const int mu = plane - nu * (nu - 1) / 2;
    const Coords x = a.geometry.natural_site(item).x;
    const Link lower = a.links.get(x, mu) * a.links.get(a.links.shift(x, mu, 1), nu);
    const Link upper = a.links.get(x, nu) * a.links.get(a.links.shift(x, nu, 1), mu);
    QUIVER_UNROLL
    for (int i = 0; i < 3; i++) add_re_dot(sum[0], upper[i], lower[i]);
  }
};

struct SumTraces {
  using Args = MeasureArgs;
  static constexpr int sums = 1;

  static QUIVER_INLINE void run(double (&sum)[sums], const Args& a, int item, int mu) {
    sum[0] += trace(a.links.get(a.geometry.natural_site(item).x, mu)).re;
  }
};

double diagonal_entries(const Lattice& lattice) { return 3 * static_cast<double>(volume_of(lattice.global())); }

} // namespace

Plaquette plaquette(const GaugeField& links) {
  require_border(links, 1, "the plaquette");
  const Lattice& lattice = links.lattice();
  const std::vector<double> planes = reduce(links.context(), over_sites(lattice, "plaquette", 6, 4, 2),
                                            compile<SumPlaquettes>(), {lattice.geometry(), links.read()});
  const double spatial = (planes[0] + planes[1] + planes[2]) / (3 * diagonal_entries(lattice));
  const double temporal = (planes[3] + planes[4] + planes[5]) / (3 * diagonal_entries(lattice));
  return {(spatial + temporal) / 2, spatial, temporal};
}

double link_trace(const GaugeField& links) {
  const Lattice& lattice = links.lattice();
  const std::vector<double> traces = reduce(links.context(), over_sites(lattice, "link_trace", 4, 1, 0),
                                            compile<SumTraces>(), {lattice.geometry(), links.read()});
  return (traces[0] + traces[1] + traces[2] + traces[3]) / (4 * diagonal_entries(lattice));
}

} // namespace quiver
