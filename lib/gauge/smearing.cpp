// The fat links' formula is evaluated from the inside out, in three passes for each mu that take 3, 6 and 3 staples a
// site. No pass reaches further than one step. The two fields in between hold one matrix for each direction other than
// mu.
#include "gauge/smearing.hpp"

#include "core/error.hpp"
#include "core/matrix_functions.hpp"
#include "fields/paths.hpp"
#include "fields/site_launch.hpp"

namespace quiver {
namespace {

// S_a[U]
struct InnerStaples {
  GaugeWriter out;
  GaugeView u;
  int mu;

  QUIVER_INLINE void operator()(const Coords& x, int row) const {
    const int a = across(mu, row);
    out.set(x, a, staple(u, u, mu, x, mu, a));
  }
};

// All that the outermost staple along a crosses by.
struct MiddleStaples {
  GaugeWriter out;
  GaugeView u, inner;
  PathWeights w;
  int mu;

  QUIVER_INLINE void operator()(const Coords& x, int row) const {
    const int a = across(mu, row);
    Link sum = w.three_staple * u.get(x, mu);
    QUIVER_NO_UNROLL
    for (int n = 0; n < 3; n++) {
      const int b = across(mu, n);
      sum = mad(b == a ? w.lepage : w.five_staple, inner.get(x, b), sum);
      if (b != a && w.seven_staple != 0) sum = mad(w.seven_staple, staple(u, inner, 6 - mu - a - b, x, mu, b), sum);
    }
    out.set(x, a, sum);
  }
};

struct OuterStaples {
  GaugeWriter out;
  GaugeView u, middle;
  PathWeights w;
  int mu;

  QUIVER_INLINE void operator()(const Coords& x, int /*row*/) const {
    Link sum = (w.one_link - 6 * w.lepage) * u.get(x, mu);
    QUIVER_NO_UNROLL
    for (int n = 0; n < 3; n++) sum = sum + staple(u, middle, across(mu, n), x, mu, across(mu, n));
    out.set(x, mu, sum);
  }
};

struct ThreeInARow {
  GaugeWriter out;
  GaugeView u;
  double weight;

  QUIVER_INLINE void operator()(const Coords& x, int mu) const {
    const Link two = u.get(x, mu) * u.get(u.shift(x, mu, 1), mu);
    out.set(x, mu, weight * (two * u.get(u.shift(x, mu, 2), mu)));
  }
};

struct Stout {
  GaugeWriter out;
  GaugeView u;
  double rho;

  QUIVER_INLINE void operator()(const Coords& x, int mu) const {
    const Link around = staples(u, x, mu);
    const Link link = u.get(x, mu);
    out.set(x, mu, exponential(rho * traceless_antihermitian(around * dagger(link))) * link);
  }
};

void check_fields(const GaugeField& out, const GaugeField& links, int border, const char* what) {
  links.require_border(border, what);
  require(out.lattice() == links.lattice(), "{}: the result is on a {} lattice and the links on {}", what,
          to_string(out.lattice().global()), to_string(links.lattice().global()));
  require(out.version() != links.version(), "{} cannot work in place", what);
}

} // namespace

void make_fat_links(GaugeField& fat, const GaugeField& links, const PathWeights& weights) {
  check_fields(fat, links, 1, "fattening");
  const Lattice& lattice = links.lattice();
  GaugeField inner(lattice);
  GaugeField middle(lattice);
  for (int mu = 0; mu < 4; mu++) {
    for_sites(lattice, {"inner_staples", 3, 7, 4}, InnerStaples{inner.write(), links.read(), mu});
    for_sites(lattice, {"middle_staples", 3, 17, 8},
              MiddleStaples{middle.write(), links.read(), inner.read(), weights, mu});
    for_sites(lattice, {"outer_staples", 1, 20, 12},
              OuterStaples{fat.write(), links.read(), middle.read(), weights, mu});
  }
}

void make_long_links(GaugeField& out, const GaugeField& links, double naik) {
  check_fields(out, links, 2, "making long links");
  for_sites(links.lattice(), {"long_links", 4, 4, 2}, ThreeInARow{out.write(), links.read(), naik});
}

void stout_step(GaugeField& out, const GaugeField& links, double rho) {
  check_fields(out, links, 1, "stout smearing");
  for_sites(links.lattice(), {"stout", 4, 20, 15}, Stout{out.write(), links.read(), rho});
}

} // namespace quiver
