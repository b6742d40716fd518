#include "solvers/normalise.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"

#include <cmath>

namespace quiver {

Normalised normalise(const Field& b) {
  Normalised n{b, blas::norm2(b), Scalars(b.size(), 1), {}};
  const int largest_step = b.format() == Format::f64 ? 500 : 120;
  const auto is_unusual = [&](int k) { return !(n.norm2[k] >= 0x1p-20 && n.norm2[k] <= 0x1p60); };
  n.changed = Mask::first(b.size()).where(is_unusual);
  if (!n.changed) return n;
  n.b = b.like(b.format(), 0);
  for (int k = 0; k < b.size(); k++) n.b.append(n.changed.has(k) ? b[k].like() : b[k]);
  // The first pass finds the norms that overflowed or underflowed when squared.
  for (int pass = 0; pass < 2; pass++) {
    const Mask unusual = n.changed.where(is_unusual);
    for (const int k : unusual) {
      const int wanted = n.norm2[k] == 0             ? largest_step
                         : std::isfinite(n.norm2[k]) ? -std::ilogb(n.norm2[k]) / 2
                                                     : -largest_step;
      n.scale[k] = std::ldexp(
          n.scale[k], pass == 0 || b.format() == Format::f64 ? std::clamp(wanted, -largest_step, largest_step) : 0);
    }
    blas::scaled_copy(n.b, n.scale, b, unusual);
    const Scalars norm2 = blas::norm2(n.b, unusual);
    for (const int k : unusual) n.norm2[k] = norm2[k];
  }
  for (const int k : n.changed) require(std::isfinite(n.norm2[k]), "source {} holds a NaN or an infinity", k);
  return n;
}

} // namespace quiver
