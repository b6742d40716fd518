#include "core/geometry.hpp"

#include "core/error.hpp"

namespace quiver {

std::string to_string(const Extents& e) { return fmt::format("{}x{}x{}x{}", e[0], e[1], e[2], e[3]); }

void check_extents(const Extents& e, const std::string& what) {
  for (int mu = 0; mu < 4; mu++) {
    require(e[mu] >= 2 && e[mu] <= max_extent, "{} {}: the {} extent {} is not between 2 and {}", what, to_string(e),
            axis_name(mu), e[mu], max_extent);
    require(e[mu] % 2 == 0, "{} {}: the {} extent {} is odd; even-odd ordering needs every extent to be even", what,
            to_string(e), axis_name(mu), e[mu]);
  }
}

} // namespace quiver
