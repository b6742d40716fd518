#include "gauge/transform.hpp"

#include "gauge/link_launch.hpp"
#include "gauge/unitary.hpp"
#include "target/compile.hpp"

namespace quiver {
namespace {

// `Change` maps a link, with its global site and its direction, to the new one.
template <class Change> struct ChangeLinks {
  struct Args {
    Geometry geometry;
    GaugeWriter links;
    Change change;
  };

  static QUIVER_INLINE void run(const Args& a, int item, int mu) {
    const Coords x = a.geometry.natural_site(item).x;
    const Coords& origin = a.geometry.origin;
    const Coords global{origin[0] + x[0], origin[1] + x[1], origin[2] + x[2], origin[3] + x[3]};
    a.links.set(x, mu, a.change(a.links.get(x, mu), global, mu));
  }
};

struct ToIdentity {
  QUIVER_INLINE Link operator()(const Link& /*u*/, const Coords& /*x*/, int /*mu*/) const { return Link::identity(); }
};

struct ToSU3 {
  QUIVER_INLINE Link operator()(const Link& u, const Coords& /*x*/, int /*mu*/) const { return reunitarised(u); }
};

struct ToU3 {
  QUIVER_INLINE Link operator()(const Link& u, const Coords& /*x*/, int /*mu*/) const { return closest_unitary(u); }
};

struct TimesSign {
  LinkSigns signs;
  int last_slice;

  QUIVER_INLINE Link operator()(const Link& u, const Coords& x, int mu) const {
    const bool flips = mu == 3 ? signs.time_boundary < 0 && x[3] == last_slice
                               : signs.staggered && (x[3] + (mu > 0 ? x[0] : 0) + (mu > 1 ? x[1] : 0)) % 2 != 0;
    return (flips ? -1.0 : 1.0) * u;
  }
};

template <class Change> void change_links(GaugeField& links, const char* name, const Change& change) {
  Launch what = over_sites(links.lattice(), name, 4, 2, 0);
  const GaugeWriter writer = links.write();
  what.overwritten = {writer.bytes()};
  launch(links.context(), what, compile<ChangeLinks<Change>>(), {links.lattice().geometry(), writer, change});
}

} // namespace

void set_to_identity(GaugeField& links) { change_links(links, "unit_links", ToIdentity{}); }
void reunitarise(GaugeField& links) { change_links(links, "reunitarise", ToSU3{}); }
void project_to_u3(GaugeField& links) { change_links(links, "project_to_u3", ToU3{}); }

void multiply_by_signs(GaugeField& links, const LinkSigns& signs) {
  require(std::abs(signs.time_boundary) == 1, "the time boundary is {}; it must be 1 or -1", signs.time_boundary);
  change_links(links, "link_signs", TimesSign{signs, links.lattice().global()[3] - 1});
}

} // namespace quiver
