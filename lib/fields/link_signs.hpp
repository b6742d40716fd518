#pragma once

#include "core/geometry.hpp"

namespace quiver {

// The signs with which quarks see plain links.
struct LinkSigns {
  int time_boundary = 1; // multiplies the time links of the last global slice: -1 is antiperiodic
  // MILC's staggered phases: (-1)^t, (-1)^(t+x) and (-1)^(t+x+y) for the directions x, y and z, and 1 for t.
  bool staggered = false;

  // Of 1 or 3 links in a row from x. Its coordinates are global, and may lie up to three sites beyond the edge.
  [[nodiscard]] constexpr int of(const Coords& x, int mu, int length, int times) const {
    if (mu < 3) return staggered && ((x[3] + (mu > 0 ? x[0] : 0) + (mu > 1 ? x[1] : 0)) & 1) != 0 ? -1 : 1;
    const int t = x[3] + 2 * times;
    return ((t + length) / times - t / times) % 2 != 0 ? time_boundary : 1;
  }
};

} // namespace quiver
