#include "gauge/transform.hpp"

#include "core/matrix_functions.hpp"
#include "fields/site_launch.hpp"

namespace quiver {
namespace {

template <class Change> struct ChangeLinks {
  GaugeWriter u;

  QUIVER_INLINE void operator()(const Coords& x, int mu) const { u.set(x, mu, Change{}(u.get(x, mu))); }
};

struct ToIdentity {
  QUIVER_INLINE Link operator()(const Link& /*u*/) const { return Link::identity(); }
};

struct ToSU3 {
  QUIVER_INLINE Link operator()(const Link& u) const { return reunitarised(u); }
};

struct ToU3 {
  QUIVER_INLINE Link operator()(const Link& u) const { return closest_unitary(u); }
};

template <class Change> void change_links(GaugeField& links, const char* name) {
  const GaugeWriter u = links.write();
  for_sites(links.lattice(), {name, 4, 2, 0, u.bytes()}, ChangeLinks<Change>{u});
}

} // namespace

void set_to_identity(GaugeField& links) { change_links<ToIdentity>(links, "unit_links"); }
void reunitarise(GaugeField& links) { change_links<ToSU3>(links, "reunitarise"); }
void project_to_u3(GaugeField& links) { change_links<ToU3>(links, "project_to_u3"); }

} // namespace quiver
