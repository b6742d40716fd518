// Chebyshev polynomials of a Hermitian matrix A.
#pragma once

#include "core/interval.hpp"
#include "eigen/eigensolver.hpp"

namespace quiver::eig {

// By how much the logarithm of a polynomial that is bounded on the interval rises with each degree, at a value below.
double rise_per_degree(const Interval& bounded, double value);
// out = T(A) in, for the polynomial that stays within [-1, 1] on the interval and rises below it. With a sign of -1 it
// is a polynomial of -A.
void apply_chebyshev(const LinearOperator& matrix, Field& out, const Field& in, const Interval& bounded, int degree,
                     double sign = 1);
// Chebyshev iteration on A x = b from zero, with one application fewer than its steps, and no sums. The residual is
// T(A) b / T(0).
Field chebyshev_iteration(const LinearOperator& matrix, const Field& b, const Interval& spectrum, int steps);

// The polynomial that accelerates Lanczos. With x = A or -A, whichever has the wanted eigenvalues at its lower end, it
// is the Chebyshev polynomial that stays within [-1, 1] for x from `cut` to `top`, and rises below.
class Filter {
public:
  // Fits one to the spectrum, from a short Lanczos run. There is none if the wanted eigenvalues are not a small part of
  // the spectrum at one end. The settings are planned. Collective.
  static std::optional<Filter> fitted(const LinearOperator& matrix, const Field& like, const EigenSettings& settings);
  // One that lets more eigenvalues through, if there is room for it.
  [[nodiscard]] std::optional<Filter> widened() const;

  void apply(const LinearOperator& matrix, Field& out, const Field& in) const;

  // The x at which the polynomial has this value, or the cut for values up to 1.
  [[nodiscard]] double argument(double value) const;
  // Beyond this x, eigenvalues are too close to the cut to converge.
  [[nodiscard]] double reach() const { return cut_ - 0.05 * (cut_ - bottom_); }
  [[nodiscard]] double width() const { return top_ - bottom_; }
  [[nodiscard]] double sign() const { return sign_; }
  [[nodiscard]] std::string description() const;

private:
  Filter() = default;
  [[nodiscard]] std::optional<Filter> with_cut(double cut) const;

  double sign_ = 1;
  double bottom_ = 0; // about the lowest x
  double cut_ = 0;
  double top_ = 0;
  int degree_ = 0;
  int asked_degree_ = 0;
  double safe_cut_ = 0;     // with the wanted eigenvalues below it, by the estimate
  double largest_rise_ = 0; // the logarithm of the range that the format can bear
};

} // namespace quiver::eig
