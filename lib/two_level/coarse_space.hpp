// A space P that holds the low modes of a Hermitian positive matrix A. All that takes fields or a matrix is collective.
#pragma once

#include "core/interval.hpp"
#include "dirac/linear_operator.hpp"

namespace quiver::two_level {

class CoarseSpace {
public:
  virtual ~CoarseSpace() = default;

  // z += P (P^dagger A P)^-1 P^dagger r, or about that. z is in single precision, and r in the space's own format.
  virtual void correct(Field& z, const Field& r) const = 0;
  // A has become A + change.
  virtual void shift(double change) = 0;
  // A has become this matrix, whose spectrum lies below `top`. P stays.
  virtual void recompute(const LinearOperator& matrix, double top) = 0;

  // From A's least eigenvalue to the one up to which the space holds the modes.
  [[nodiscard]] virtual Interval covered() const = 0;
  // About how many times the iterations of exact modes it takes.
  [[nodiscard]] virtual double slowness() const = 0;
  // Its lowest Ritz vector.
  [[nodiscard]] virtual Field lowest() const = 0;
  // Those from which it can be made again.
  [[nodiscard]] virtual Field vectors() const = 0;
  // On the device.
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
};

// Chebyshev iteration on what the space does not cover, and then the space's correction: z = about A^-1 r, in single
// precision. It is as good as a symmetric cycle on residuals that are orthogonal to the space, so a solve starts with a
// correction alone (A-DEF2 of Tang et al., J. Sci. Comput. 39, 2009).
struct Cycle {
  double top;  // above A's spectrum
  double fall; // of the iteration's residual

  void apply(const LinearOperator& matrix, const CoarseSpace& space, Field& z, const Field& r) const;
};

} // namespace quiver::two_level
