#pragma once

namespace quiver {

struct Interval {
  double lower;
  double upper;
};

} // namespace quiver
