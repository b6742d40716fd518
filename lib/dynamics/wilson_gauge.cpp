#include "dynamics/wilson_gauge.hpp"

#include "core/matrix_functions.hpp"
#include "fields/paths.hpp"
#include "fields/site_launch.hpp"
#include "gauge/observables.hpp"

namespace quiver {
namespace {

struct WilsonKick {
  MomentumField::Writer p;
  GaugeView u;
  double weight;

  QUIVER_INLINE void operator()(const Coords& x, int mu) const {
    const Link around = staples(u, x, mu);
    p.set(x, mu, mad(weight, traceless_antihermitian(u.get(x, mu) * dagger(around)), p.get(x, mu)));
  }
};

} // namespace

double WilsonGauge::action(const GaugeField& u) {
  return 6 * beta * static_cast<double>(volume_of(u.lattice().global())) * (1 - plaquette(u).all);
}

void WilsonGauge::kick(MomentumField& p, const GaugeField& u, double dt) {
  u.require_border(1, "the gauge force");
  const MomentumField::Writer momenta = p.write();
  for_sites(u.lattice(), {"wilson_kick", 4, 20, 13, momenta.bytes()}, WilsonKick{momenta, u.read(), -dt * beta / 6});
}

} // namespace quiver
