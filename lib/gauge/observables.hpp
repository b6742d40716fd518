// Means over the whole lattice, which are 1 on unit links:
//
//   plaquette   Re tr U_mu(x) U_nu(x + mu) U_mu(x + nu)^dagger U_nu(x)^dagger / 3
//   link trace  Re tr U_mu(x) / 3
//
// The links are taken as they are, with any factors and phases. Both calls are collective.
#pragma once

#include "fields/gauge_field.hpp"

namespace quiver {

struct Plaquette {
  double all;
  double spatial;  // the planes xy, xz and yz
  double temporal; // xt, yt and zt
};

// Needs a border of at least 1.
Plaquette plaquette(const GaugeField& links);
double link_trace(const GaugeField& links);

} // namespace quiver
