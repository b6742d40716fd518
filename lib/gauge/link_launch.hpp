// What the kernels of this layer share. Private to it.
#pragma once

#include "core/error.hpp"
#include "fields/gauge_field.hpp"
#include "runtime/launch.hpp"

namespace quiver {

// A launch over all sites, in which each row moves `links` links a site and multiplies `products` pairs of them.
inline Launch over_sites(const Lattice& lattice, const char* name, int rows, int links, int products) {
  constexpr int flops_per_product = 198;
  const double count = static_cast<double>(lattice.volume()) * rows;
  return {.key = lattice.key(name),
          .range = {lattice.volume(), rows},
          .work = {Activity::gauge, count * products * flops_per_product, count * links * sizeof(Link)},
          .rare = true,
          .rows_share_data = products > 1};
}

inline void require_border(const GaugeField& links, int depth, const char* what) {
  require(links.border() >= depth, "{} needs links with a border of {}, not {}", what, depth, links.border());
}

// Direction number 0, 1 or 2 among those other than mu.
constexpr int across(int mu, int number) { return number < mu ? number : number + 1; }

// The two paths from x to x + mu that step along nu, forward or backward, cross by the matrix in place `slot` of
// `middle`, and step back.
QUIVER_INLINE Link staple(const GaugeView& links, const GaugeView& middle, int slot, const Coords& x, int mu, int nu) {
  Link sum{};
  QUIVER_NO_UNROLL
  for (int step = -1; step <= 1; step += 2) {
    Coords y = x;
    Link path = links.walk(y, nu, step);
    path = path * middle.get(y, slot);
    y = links.shift(y, mu, 1);
    sum = sum + path * links.walk(y, nu, -step);
  }
  return sum;
}

} // namespace quiver
