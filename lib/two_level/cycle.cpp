#include "blas/blas.hpp"
#include "eigen/chebyshev.hpp"
#include "two_level/coarse_space.hpp"

namespace quiver::two_level {

void Cycle::apply(const LinearOperator& matrix, const CoarseSpace& space, Field& z, const Field& r) const {
  constexpr double most_steps = 1000;
  const Interval rest{std::clamp(space.covered().upper, 1e-9 * top, top / 2), top};
  const double steps = std::ceil(std::acosh(1 / fall) / eig::rise_per_degree(rest, 0));
  const Field x = eig::chebyshev_iteration(matrix, r, rest, static_cast<int>(std::fmin(steps, most_steps)));
  Field left = r.like();
  matrix.apply(left, x);
  blas::axpbyz(left, 1, r, -1, left);
  blas::copy(z, x);
  space.correct(z, left);
}

} // namespace quiver::two_level
