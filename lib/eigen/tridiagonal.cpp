#include "eigen/tridiagonal.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "fields/field_transfer.hpp"
#include "runtime/context.hpp"

namespace quiver::eig {

void plain_noise(Field& vectors, std::uint64_t seed) { fill_with_noise(vectors, seed); }

Tridiagonal::Tridiagonal(const Field& like, const Noise& noise)
    : before_(like.like(like.format(), 1)), latest_(before_.like()), image_(before_.like()) {
  blas::zero(before_);
  noise(latest_, 2);
  length_ = std::sqrt(blas::norm2(latest_)[0]);
}

void Tridiagonal::extend(int steps, const Product& product) {
  while (std::ssize(diagonal_) < steps && length_ > 0) {
    latest_.context().check_for_interruption();
    const double diagonal = product(image_, latest_) / (length_ * length_);
    blas::axpbypczw(before_, 1 / length_, image_, -diagonal / length_, latest_, -length_ / length_before_, before_);
    const double off_diagonal = std::sqrt(blas::norm2(before_)[0]);
    std::swap(before_, latest_);
    const bool is_sound = diagonal > 0 && std::isfinite(diagonal + off_diagonal);
    length_before_ = length_;
    length_ = is_sound && off_diagonal > 10 * epsilon(latest_.format()) * diagonal ? off_diagonal : 0;
    if (is_sound) diagonal_.push_back(diagonal), off_diagonal_.push_back(off_diagonal);
  }
}

Quadrature Tridiagonal::rule(int steps) const {
  const auto made = std::min<std::ptrdiff_t>(steps, std::ssize(diagonal_));
  return made > 0 ? gauss_rule({diagonal_.begin(), diagonal_.begin() + made}, off_diagonal_) : Quadrature{};
}

Interval Tridiagonal::range() const {
  require(!diagonal_.empty(), "the operator is not finite and positive, so its spectrum cannot be measured");
  const std::vector<double> nodes = gauss_nodes(diagonal_, off_diagonal_);
  return {nodes.front(), nodes.back()};
}

// The nodes without the first step lie between those with it, and give the weights as products of ratios below 1.
Quadrature Tridiagonal::rough_rule() const {
  require(!diagonal_.empty(), "the operator is not finite and positive, so its spectrum cannot be measured");
  Quadrature rule{gauss_nodes(diagonal_, off_diagonal_), std::vector<double>(diagonal_.size(), 1)};
  if (diagonal_.size() == 1) return rule;
  const std::vector<double> between =
      gauss_nodes({diagonal_.begin() + 1, diagonal_.end()}, {off_diagonal_.begin() + 1, off_diagonal_.end()});
  for (std::size_t j = 0; j < rule.nodes.size(); j++)
    for (std::size_t k = 0; k < between.size(); k++)
      rule.weights[j] *=
          std::fmin(std::abs((rule.nodes[j] - between[k]) / (rule.nodes[j] - rule.nodes[k < j ? k : k + 1])), 1);
  return rule;
}

// Until it has reached the edge, the lowest node falls as the square of the steps.
Interval spectral_range(const LinearOperator& matrix, const Field& like, Ends wanted) {
  constexpr int first_steps = 40;
  constexpr int most_steps = 20000;
  Tridiagonal lanczos(like);
  Interval range{HUGE_VAL, 0};
  for (int steps = first_steps; steps < most_steps; steps += steps / 2) {
    lanczos.extend(steps, [&](Field image, const Field& v) { return matrix.apply_hermitian(image, v).real()[0]; });
    const Interval before = std::exchange(range, lanczos.range());
    if (wanted == Ends::upper || range.lower > 0.95 * before.lower) break;
  }
  return range;
}

} // namespace quiver::eig
