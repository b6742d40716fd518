#include "gauge/heatbath.hpp"

#include "core/error.hpp"
#include "core/matrix_functions.hpp"
#include "core/random.hpp"
#include "fields/paths.hpp"
#include "fields/site_launch.hpp"

namespace quiver {
namespace {

// [a b; -conj(b) conj(a)]
struct SU2 {
  Complex<double> a;
  Complex<double> b;
};

QUIVER_INLINE SU2 operator*(const SU2& l, const SU2& r) {
  return {mad(l.a, r.a, -l.b * conj(r.b)), mad(l.a, r.b, l.b * conj(r.a))};
}

// Tries once to draw d in [0, 2] with density sqrt(d (2 - d)) exp(-alpha d), and returns a negative number if it fails.
// Each method succeeds more than two times in three where it is used.
QUIVER_INLINE double try_distance(double alpha, RandomStream& random) {
  const double u = random.uniform();
  const double test = random.uniform();
  if (alpha < 1.7) { // Creutz, Phys. Rev. D 21, 1980
    const double d = alpha < 0x1p-53 ? 2 * u : -std::log1p(u * std::expm1(-2 * alpha)) / alpha;
    return test * test <= d * (2 - d) ? d : -1;
  }
  // Kennedy and Pendleton, Phys. Lett. B 156, 1985
  const double normal = random.gaussian().re;
  const double d = (normal * normal / 2 - std::log(u)) / alpha;
  return test * test <= 1 - d / 2 ? d : -1;
}

// Draws g with density exp(alpha tr g / 2). Giving up keeps detailed balance, since its chance (below 1e-30) depends on
// alpha alone.
QUIVER_INLINE bool draw(SU2& g, double alpha, RandomStream& random) {
  constexpr int most_tries = 64;
  double d = -1;
  QUIVER_NO_UNROLL
  for (int tries = 0; tries < most_tries && d < 0; tries++) d = try_distance(alpha, random);
  if (d < 0) return false;
  const double radius = std::sqrt(d * (2 - d));
  const double height = 2 * random.uniform() - 1;
  Complex<double> around{};
  sin_cos_pi(around.im, around.re, 2 * random.uniform() - 1);
  g = {{1 - d, radius * height}, radius * std::sqrt(1 - height * height) * around};
  return true;
}

enum class Update { heatbath, overrelaxation };

template <Update update> struct UpdateLinks {
  double beta = 0;
  std::uint64_t seed = 0;
  int sweep = 0;
  GaugeWriter links = {};
  int mu = 0;

  QUIVER_INLINE void operator()(const Coords& x, int /*row*/) const {
    const Link around = staples(links, x, mu);
    Link u = links.get(x, mu);
    Link loops = u * dagger(around);
    RandomStream random(seed, links.global_index(x), purpose_of(RandomUse::heatbath, std::uint64_t{4} * sweep + mu));
    QUIVER_UNROLL
    for (int subgroup = 0; subgroup < 3; subgroup++) {
      const int i = subgroup / 2;
      const int j = subgroup == 0 ? 1 : 2;
      // Up to a constant, Re tr(g loops) = length * tr(g best^dagger) / 2 for any g in the subgroup.
      SU2 best{conj(loops[i][i]) + loops[j][j], conj(loops[j][i]) - loops[i][j]};
      const double length = std::sqrt(abs2(best.a) + abs2(best.b));
      best = length > 1e-100 ? SU2{(1 / length) * best.a, (1 / length) * best.b} : SU2{{1, 0}, {0, 0}};
      SU2 g = best;
      if constexpr (update == Update::heatbath)
        if (!draw(g, beta / 3 * length, random)) continue;
      g = g * best;
      unitary::mix_rows(u, i, j, g.a, g.b);
      unitary::mix_rows(loops, i, j, g.a, g.b);
    }
    links.set(x, mu, reunitarised(u));
  }
};

template <Update update> void sweep_with(GaugeField& links, const char* name, UpdateLinks<update> step) {
  links.require_border(1, name);
  for (step.mu = 0; step.mu < 4; step.mu++)
    for (const Parity parity : {Parity::even, Parity::odd}) {
      step.links = links.update();
      for_sites(links.lattice(), {name, 1, 20, 13, step.links.bytes(step.mu), parity}, step);
    }
}

} // namespace

void heatbath_sweep(GaugeField& links, double beta, std::uint64_t seed, int sweep) {
  require(std::isfinite(beta) && beta >= 0, "beta is {}; it must be finite and not negative", beta);
  sweep_with<Update::heatbath>(links, "heatbath", {beta, seed, sweep});
}

void overrelaxation_sweep(GaugeField& links) { sweep_with<Update::overrelaxation>(links, "overrelaxation", {}); }

} // namespace quiver
