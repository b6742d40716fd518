#include "eigen/density.hpp"

namespace quiver::eig {
namespace {

constexpr int steps_to_the_top = 64;
constexpr double top_margin = 1.02;

void extend(Tridiagonal& lanczos, int steps, const LinearOperator& matrix) {
  lanczos.extend(steps, [&](Field image, const Field& v) { return matrix.apply_hermitian(image, v).real()[0]; });
}

} // namespace

ModeCount::ModeCount(const LinearOperator& matrix, const Field& like, double modes, double dimension,
                     const Noise& noise) {
  constexpr int most_steps = 2048;
  constexpr int resolving_nodes = 6;
  Tridiagonal lanczos(like, noise);
  for (int steps = steps_to_the_top; steps <= most_steps; steps += steps / 2) {
    extend(lanczos, steps, matrix);
    const Quadrature rule = lanczos.rough_rule();
    values_ = rule.nodes;
    counts_.clear();
    for (double below = 0; const double weight : rule.weights) {
      counts_.push_back(below + dimension * weight / 2);
      below += dimension * weight;
    }
    top_ = top_margin * values_.back();
    if (std::ssize(values_) < steps || counts_[resolving_nodes] < modes) break;
  }
}

// The density is smoothest in the root of the eigenvalue.
double ModeCount::value_at(double modes) const {
  const auto j = std::ranges::upper_bound(counts_, modes) - counts_.begin();
  if (j == std::ssize(counts_)) return values_.back();
  if (j == 0) return std::abs(values_.front());
  const double share = (modes - counts_[j - 1]) / (counts_[j] - counts_[j - 1]);
  return std::pow(std::lerp(std::sqrt(std::abs(values_[j - 1])), std::sqrt(std::abs(values_[j])), share), 2);
}

double upper_bound(const LinearOperator& matrix, const Field& like, const Noise& noise) {
  Tridiagonal lanczos(like, noise);
  extend(lanczos, steps_to_the_top, matrix);
  return top_margin * lanczos.range().upper;
}

} // namespace quiver::eig
