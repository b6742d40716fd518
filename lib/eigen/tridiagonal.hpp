// The plain Lanczos recursion on noise, for a Hermitian positive matrix. It keeps three vectors, and tells where the
// eigenvalues lie. All that applies the matrix is collective.
#pragma once

#include "core/interval.hpp"
#include "dirac/linear_operator.hpp"
#include "eigen/small_problems.hpp"

namespace quiver::eig {

// Fills a batch with start vectors that differ from seed to seed.
using Noise = std::function<void(Field&, std::uint64_t seed)>;
void plain_noise(Field& vectors, std::uint64_t seed);

class Tridiagonal {
public:
  // Sets image = A v, and returns <v, A v>.
  using Product = std::function<double(const Field& image, const Field& v)>;

  // For vectors like these.
  explicit Tridiagonal(const Field& like, const Noise& noise = plain_noise);

  // Goes on to so many steps, unless the space is exhausted first.
  void extend(int steps, const Product& product);
  // Of the first steps.
  [[nodiscard]] Quadrature rule(int steps) const;
  // The ends of the spectrum, seen from within.
  [[nodiscard]] Interval range() const;
  // Of all the steps. It is cheaper than `rule`, and good for counting alone.
  [[nodiscard]] Quadrature rough_rule() const;

private:
  Field before_; // these three are not normalised
  Field latest_;
  Field image_;
  double length_before_ = 1;
  double length_;
  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_;
};

enum class Ends { upper, both };

// The upper end is good to a percent. The lower takes about as many steps as CG would, and is good to a tenth.
Interval spectral_range(const LinearOperator& matrix, const Field& like, Ends wanted);

} // namespace quiver::eig
