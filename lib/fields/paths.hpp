// Products of links along paths, for kernels. A field needs a border as deep as its paths stray from their site.
#pragma once

#include "fields/gauge_field.hpp"

namespace quiver {

// Direction number 0, 1 or 2 among those other than mu.
constexpr int across(int mu, int number) { return number < mu ? number : number + 1; }

// The link from x one step (+1 or -1) along mu, and moves x there.
QUIVER_INLINE Link walk(const GaugeView& links, Coords& x, int mu, int step) {
  const Coords from = x;
  x = links.shift(x, mu, step);
  const Link u = links.get(step > 0 ? from : x, mu);
  return step > 0 ? u : dagger(u);
}

// The two paths from x to x + mu that step along nu, forward or backward, cross by the matrix in plane `plane` of
// `middle`, and step back.
QUIVER_INLINE Link staple(const GaugeView& links, const GaugeView& middle, int plane, const Coords& x, int mu, int nu) {
  Link sum{};
  QUIVER_NO_UNROLL
  for (int step = -1; step <= 1; step += 2) {
    Coords y = x;
    Link path = walk(links, y, nu, step);
    path = path * middle.get(y, plane);
    y = links.shift(y, mu, 1);
    sum = sum + path * walk(links, y, nu, -step);
  }
  return sum;
}

// The sum of all six staples from x to x + mu.
QUIVER_INLINE Link staples(const GaugeView& links, const Coords& x, int mu) {
  Link sum{};
  QUIVER_NO_UNROLL
  for (int n = 0; n < 3; n++) sum = sum + staple(links, links, mu, x, mu, across(mu, n));
  return sum;
}

// (Q - Q^dagger) / 8, with Q the four leaves of the clover: the plaquettes at the site that turn from mu to nu.
QUIVER_INLINE Link field_strength(const GaugeView& links, const Coords& site, int mu, int nu) {
  Link sum{};
  QUIVER_NO_UNROLL
  for (int leaf = 0; leaf < 4; leaf++) {
    Coords x = site;
    Link loop = Link::identity();
    QUIVER_NO_UNROLL
    for (int side = leaf; side < leaf + 4; side++)
      loop = loop * walk(links, x, side % 2 == 0 ? mu : nu, side % 4 < 2 ? 1 : -1);
    sum = sum + loop;
  }
  return 0.125 * (sum - dagger(sum));
}

} // namespace quiver
