#include "quarks/remainder.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace quiver {
namespace {

double whole_norm(const TimeProfile& v) {
  return std::accumulate(v.begin(), v.end(), 0.0, [](double sum, double part) { return std::hypot(sum, part); });
}

// The source and the hops from either side meet on a slice. If two of them cancel, their rounding errors can exceed x
// itself. The largest alone does not count: it may lie across an open boundary.
double rounding_error(const OperatorTraits& quarks, const SliceNorms& norms, int t) {
  const int times = static_cast<int>(norms.x.size());
  const auto hop = [&](int step) {
    return quarks.time_hop * (norms.x[(t + step) % times] + (quarks.reach > 1 ? norms.x[(t + 3 * step) % times] : 0));
  };
  std::array terms{norms.b[t], hop(1), hop(times - 1)};
  std::ranges::sort(terms);
  return 64 * epsilon(Format::f64) * terms[1];
}

// The residual that each slice may keep.
TimeProfile allowed_residuals(const OperatorTraits& quarks, const SliceNorms& norms, double tolerance) {
  // A solution that vanishes on some slices is followed down to here, far below where its square underflows.
  constexpr double negligible = 1e-240;
  const double share = std::pow(tolerance, 0.75) * whole_norm(norms.b) / whole_norm(norms.x);
  TimeProfile allowed(norms.x.size());
  for (int t = 0; t < std::ssize(allowed); t++)
    allowed[t] = std::max({share * norms.x[t], rounding_error(quarks, norms, t), negligible});
  return allowed;
}

} // namespace

Remainder whole_remainder(int times, double b, double r, double tolerance) {
  return {Remainder::Stage::whole_lattice, std::vector(times, true), r, tolerance * b / 2};
}

// A pass spreads its own residual over all times. So it also takes the slices that pass narrowly, and aims below the
// strictest limit. Far slices may still hold only the error of the last pass, and their limits are then too lax; a
// later pass finds that.
Remainder slice_remainder(const OperatorTraits& quarks, const SliceNorms& norms, double tolerance) {
  constexpr double deepest_pass = 1e-10; // beyond it, an ill-conditioned system would stall
  constexpr double shallowest_pass = 0.01;
  const TimeProfile& r = norms.r;
  const TimeProfile allowed = allowed_residuals(quarks, norms, tolerance);
  Remainder left{Remainder::Stage::done, std::vector(r.size(), false), 0, 0};
  for (std::size_t t = 0; t < r.size(); t++) {
    if (r[t] <= allowed[t] / 2) continue;
    left.open[t] = true;
    left.size = std::hypot(left.size, r[t]);
    if (!(r[t] <= allowed[t])) left.stage = Remainder::Stage::time_slices;
  }
  left.aim = std::max(std::ranges::min(allowed) / 4, std::clamp(tolerance, deepest_pass, shallowest_pass) * left.size);
  return left;
}

} // namespace quiver
