// The formula is evaluated from the inside out, in three passes for each mu that take 3, 6 and 3 staples a site. No
// pass reaches further than one step. The two fields in between hold one matrix for each direction other than mu.
#include "gauge/smearing.hpp"

#include "gauge/link_launch.hpp"
#include "target/compile.hpp"

namespace quiver {
namespace {

struct PassArgs {
  Geometry geometry;
  GaugeWriter out;
  GaugeView links;
  GaugeView inner; // what the previous pass wrote
  PathWeights weights;
  int mu;
};

// S_a[U]
struct InnerStaples {
  using Args = PassArgs;

  static QUIVER_INLINE void run(const Args& p, int item, int row) {
    const Coords x = p.geometry.natural_site(item).x;
    const int a = across(p.mu, row);
    p.out.set(x, a, staple(p.links, p.links, p.mu, x, p.mu, a));
  }
};

// All that the outermost staple along a crosses by.
struct MiddleStaples {
  using Args = PassArgs;

  static QUIVER_INLINE void run(const Args& p, int item, int row) {
    const Coords x = p.geometry.natural_site(item).x;
    const int a = across(p.mu, row);
    Link sum = p.weights.three_staple * p.links.get(x, p.mu);
    QUIVER_NO_UNROLL
    for (int n = 0; n < 3; n++) {
      const int b = across(p.mu, n);
      sum = mad(b == a ? p.weights.lepage : p.weights.five_staple, p.inner.get(x, b), sum);
      if (b != a && p.weights.seven_staple != 0)
        sum = mad(p.weights.seven_staple, staple(p.links, p.inner, 6 - p.mu - a - b, x, p.mu, b), sum);
    }
    p.out.set(x, a, sum);
  }
};

struct OuterStaples {
  using Args = PassArgs;

  static QUIVER_INLINE void run(const Args& p, int item, int /*row*/) {
    const Coords x = p.geometry.natural_site(item).x;
    Link sum = (p.weights.one_link - 6 * p.weights.lepage) * p.links.get(x, p.mu);
    QUIVER_NO_UNROLL
    for (int n = 0; n < 3; n++) sum = sum + staple(p.links, p.inner, across(p.mu, n), x, p.mu, across(p.mu, n));
    p.out.set(x, p.mu, sum);
  }
};

struct ThreeInARow {
  struct Args {
    Geometry geometry;
    GaugeWriter out;
    GaugeView links;
    double weight;
  };

  static QUIVER_INLINE void run(const Args& a, int item, int mu) {
    const Coords x = a.geometry.natural_site(item).x;
    const Link two = a.links.get(x, mu) * a.links.get(a.links.shift(x, mu, 1), mu);
    a.out.set(x, mu, a.weight * (two * a.links.get(a.links.shift(x, mu, 2), mu)));
  }
};

void check_fields(const GaugeField& out, const GaugeField& links, int border, const char* what) {
  require_border(links, border, what);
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
    const auto pass = [&](const Launch& what, const Kernel<PassArgs>& kernel, GaugeField& out, const GaugeField& in) {
      launch(links.context(), what, kernel, {lattice.geometry(), out.write(), links.read(), in.read(), weights, mu});
    };
    pass(over_sites(lattice, "inner_staples", 3, 7, 4), compile<InnerStaples>(), inner, links);
    pass(over_sites(lattice, "middle_staples", 3, 17, 8), compile<MiddleStaples>(), middle, inner);
    pass(over_sites(lattice, "outer_staples", 1, 20, 12), compile<OuterStaples>(), fat, middle);
  }
}

void make_long_links(GaugeField& out, const GaugeField& links, double naik) {
  check_fields(out, links, 2, "making long links");
  Launch what = over_sites(links.lattice(), "long_links", 4, 4, 2);
  what.rows_share_data = false;
  launch(links.context(), what, compile<ThreeInARow>(), {links.lattice().geometry(), out.write(), links.read(), naik});
}

} // namespace quiver
