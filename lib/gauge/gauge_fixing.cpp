#include "gauge/gauge_fixing.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <numeric>

namespace quiver {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

GaugeQuality mean_of(const std::vector<GaugeQuality>& slices) {
  GaugeQuality mean{};
  for (const auto count = static_cast<double>(slices.size()); const GaugeQuality& slice : slices)
    mean.functional += slice.functional / count, mean.theta += slice.theta / count;
  return mean;
}

// Nonlinear CG, preconditioned by the inverse Laplacian (Hudspith, Comput. Phys. Commun. 187, 115). The line search
// goes by slopes, since near the maximum the functional's changes are lost in rounding. In Coulomb gauge each time
// slice is a problem of its own, with its own coefficients.
class FourierAscent {
public:
  FourierAscent(GaugeRotation& rotation, const Lattice& lattice, const GaugeFixing& how)
      : rotation_(rotation), by_slice_(how.directions == 3), filter_(lattice, how.directions), delta_(lattice, 0),
        filtered_(lattice, 0), direction_(lattice, 0), trial_(lattice.global()[3], how.first_step),
        last_square_(trial_.size()), qualities_(rotation.divergence(delta_)) {
    filtered_.zero();
    direction_.zero();
  }

  GaugeQuality step() {
    const std::vector<double> slope = choose_direction();
    std::vector<double> steps = trial_;
    for (double& step : steps) step = -step;
    rotation_.turn(direction_, steps);
    const std::vector<double> before = functionals();
    qualities_ = rotation_.divergence(delta_);
    const std::vector<double> after = functionals();
    const std::vector<double> slope_there = products(delta_, direction_);
    for (std::size_t t = 0; t < steps.size(); t++) {
      const double fall = slope[t] - slope_there[t];
      double part = 3 * fall > slope[t] ? slope[t] / fall : 3;
      if (after[t] < before[t] - 1e-13) part = std::min(part, 0.5); // it has passed the maximum by far
      if (!(slope[t] > 0)) part = 1;
      steps[t] *= part - 1;
      trial_[t] = std::clamp(trial_[t] * std::sqrt(part), 1e-4, 1.0);
    }
    rotation_.turn(direction_, steps);
    qualities_ = rotation_.divergence(delta_);
    return mean_of(qualities_);
  }

private:
  [[nodiscard]] std::vector<double> shared(std::vector<double> values) const {
    if (!by_slice_) std::ranges::fill(values, mean_of(values));
    return values;
  }
  [[nodiscard]] std::vector<double> products(const AlgebraField& a, const AlgebraField& b) const {
    return shared(slice_products(a, b));
  }
  [[nodiscard]] std::vector<double> functionals() const {
    std::vector<double> values(qualities_.size());
    std::ranges::transform(qualities_, values.begin(), &GaugeQuality::functional);
    return shared(values);
  }

  // By Polak and Ribiere's rule, which is dropped where it would not lead upward. Returns the slope along it.
  std::vector<double> choose_direction() {
    const std::vector<double> mixed = products(delta_, filtered_);
    std::vector<double> slope = products(delta_, direction_);
    filter_.apply(filtered_, delta_);
    const std::vector<double> square = products(delta_, filtered_);
    std::vector<double> beta(square.size());
    for (std::size_t t = 0; t < beta.size(); t++) {
      if (last_square_[t] > 0) beta[t] = std::clamp((square[t] - mixed[t]) / last_square_[t], 0.0, 2.0);
      if (beta[t] * slope[t] < -square[t] / 2) beta[t] = 0;
      slope[t] = square[t] + beta[t] * slope[t];
    }
    last_square_ = square;
    add_scaled(direction_, filtered_, beta);
    return slope;
  }

  GaugeRotation& rotation_;
  bool by_slice_;
  InverseLaplacian filter_;
  AlgebraField delta_, filtered_, direction_;
  std::vector<double> trial_; // step lengths
  std::vector<double> last_square_;
  std::vector<GaugeQuality> qualities_;
};

// As in MILC, the odd sites go first, and the functional is the mean of those after each half.
GaugeQuality relax_both_parities(GaugeRotation& rotation, const GaugeFixing& how) {
  const GaugeQuality first = rotation.relax(how.first, how.relaxation);
  return mean_of({first, rotation.relax(opposite(how.first), how.relaxation)});
}

} // namespace

FixedGauge fix_gauge(const GaugeField& links, const GaugeFixing& how,
                     const std::function<void(int, const GaugeQuality&)>& watch) {
  constexpr int rounding_interval = 20;
  GaugeRotation rotation(links, how.directions);
  AlgebraField delta(links.lattice(), 0);
  const auto measured = [&] { return mean_of(rotation.divergence(delta)); };
  GaugeQuality last = measured();
  require(std::isfinite(last.theta), "the links are not finite, so their gauge cannot be fixed");
  std::optional<FourierAscent> ascent;
  if (how.method == FixingMethod::fourier) ascent.emplace(rotation, links.lattice(), how);

  int steps = 0;
  bool converged = how.bounds_theta && last.theta < how.tolerance;
  while (!converged && steps < how.max_steps) {
    const GaugeQuality now = ascent ? ascent->step() : relax_both_parities(rotation, how);
    if (++steps % rounding_interval == 0) rotation.remove_rounding_errors();
    if (watch) watch(steps, now);
    converged = how.bounds_theta ? now.theta < how.tolerance && measured().theta < how.tolerance
                                 : steps > 1 && std::abs(now.functional - last.functional) < how.tolerance;
    last = now;
  }
  rotation.remove_rounding_errors();
  return {rotation.rotated_links(), measured(), steps, converged};
}

} // namespace quiver
