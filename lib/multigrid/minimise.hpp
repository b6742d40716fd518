// Ways to lower the residual of (1 - H) x = b on one level. None checks the true residual: they serve inside a
// preconditioner. Each starts from x = 0 and returns x.
#pragma once

#include "blas/block.hpp"
#include "multigrid/level.hpp"
#include "multigrid/settings.hpp"

namespace quiver::mg {

// A fixed number of steps.
//
// CA-GCR takes the polynomial in H that leaves the least residual. The spectrum of H lies in the unit disk, where plain
// powers are a good basis. The best polynomial differs little from one residual to the next, so `freeze` keeps the one
// that would have served all those seen so far. From then on a step is two hops, and there are no sums.
class Smoother {
public:
  Smoother(Smoothing kind, int steps, double omega) : kind_(kind), steps_(steps), omega_(omega) {}

  explicit operator bool() const { return steps_ > 0; }
  [[nodiscard]] Field apply(const Level& level, const Field& b, Parity parity);
  void freeze();

private:
  [[nodiscard]] Field by_minimal_residual(const Level& level, const Field& b, Parity parity) const;
  [[nodiscard]] Field by_polynomial(const Level& level, const Field& b, Parity parity) const;

  Smoothing kind_;
  int steps_;
  double omega_;
  blas::Matrix seen_; // the sum of the powers' inner products, each residual scaled to 1
  double rounding_ = 0;
  std::vector<double> polynomial_;
};

struct Effort {
  double tolerance;
  int max_iterations;
  std::int64_t* count = nullptr; // the iterations of all sources are added to it
  Scalars removed = 0;           // by how much an earlier step has lowered |b|^2; the tolerance refers to the first b
};

// CA-GCR, restarted after `basis` steps.
Field solve_by_powers(const Level& level, const Field& b, Parity parity, const Effort& effort, int basis);
// The residual that one restart of it leaves of v, which is richer in low modes.
Field relaxed(const Level& level, const Field& v, Parity parity);
inline constexpr int relaxation_steps = 7; // with v, one tile of inner products
// Scales each vector to norm 1.
void normalise(Field& out, const Field& in);
// The combinations of a batch's vectors that are orthonormal; none if they are dependent or not finite.
std::optional<blas::Matrix> orthonormal_weights(const Field& vectors);
// New vectors, one for each column.
Field combined(const Field& vectors, const blas::Matrix& weights);
// Flexible GCR.
Field solve_with(const Level& level, const Field& b, Parity parity, const Effort& effort,
                 const std::function<Field(const Field&)>& precondition);

} // namespace quiver::mg
