// How many eigenvalues of a Hermitian positive matrix lie below a value, from the weights that a noise vector has on
// them (Lin, Saad and Yang, SIAM Review 58, 2016). A count n is good to about its root.
#pragma once

#include "eigen/tridiagonal.hpp"

namespace quiver::eig {

class ModeCount {
public:
  // Takes Lanczos steps until they resolve the spectrum around so many modes. Collective.
  ModeCount(const LinearOperator& matrix, const Field& like, double modes, double dimension,
            const Noise& noise = plain_noise);

  // Below which there are so many.
  [[nodiscard]] double value_at(double modes) const;
  // The lower end is seen from within, and may be far too high. The upper one has a margin.
  [[nodiscard]] Interval range() const { return {values_.front(), top_}; }

private:
  std::vector<double> values_;
  std::vector<double> counts_;
  double top_ = 0;
};

// A bound on the spectrum from above. Collective.
double upper_bound(const LinearOperator& matrix, const Field& like, const Noise& noise = plain_noise);

} // namespace quiver::eig
