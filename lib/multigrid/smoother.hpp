// A fixed number of steps on (1 - H) x = b, from x = 0.
//
// CA-GCR takes the polynomial in H that leaves the least residual. The best polynomial differs little from one residual
// to the next, so `freeze` keeps the one that would have served all those seen so far. From then on a step is two hops,
// and there are no sums.
#pragma once

#include "multigrid/level.hpp"

namespace quiver::mg {

class Smoother {
public:
  Smoother(Smoothing kind, int steps, double omega) : kind_(kind), steps_(steps), omega_(omega) {}

  explicit operator bool() const { return steps_ > 0; }
  [[nodiscard]] Field apply(const ReducedLevel& matrix, const Field& b);
  void freeze();

private:
  [[nodiscard]] Field by_polynomial(const ReducedLevel& matrix, const Field& b) const;

  Smoothing kind_;
  int steps_;
  double omega_;
  blas::Matrix seen_; // the sum of the powers' inner products, each residual scaled to 1
  double rounding_ = 0;
  std::vector<double> polynomial_;
};

} // namespace quiver::mg
