// MR, GCR and CA-GCR for a few steps inside a preconditioner, where launches and waits for sums cost more than bytes.
// Each starts from x = 0, works in the format of b, and returns x. There is no Progress, so no true residual and no
// report. GCR and CA-GCR solve normal equations, which takes one sum for a whole step but limits them to a few digits.
// All are collective.
#pragma once

#include "dirac/linear_operator.hpp"
#include "solvers/least_residual.hpp"

namespace quiver {

struct Effort {
  double tolerance;
  int max_iterations;
  std::int64_t* count = nullptr; // the iterations of all sources are added to it
  Scalars removed = 0;           // by how much an earlier step has lowered |b|^2; the tolerance refers to the first b
};

// K = 1 - H, with the spectrum of H in about the unit disk, where its plain powers are a good basis.
class NearIdentity : public LinearOperator {
public:
  // v, H v, ..., H^steps v. They may be overwritten by the next call.
  [[nodiscard]] virtual blas::Set powers(const Field& v, int steps) const = 0;
};

// One restart of CA-GCR: the polynomial in H that leaves the least of the residual r.
class PowerStep {
public:
  PowerStep(const NearIdentity& matrix, const Field& r, int steps);

  // The inner products of the powers, for right-hand side k.
  [[nodiscard]] const blas::Matrix& gram(int k) const { return gram_[k]; }
  [[nodiscard]] double norm2_after(int k) const { return fits_[k].norm2; }
  // x = correction, or x += correction
  void correct(Field& x, bool adds) const;
  [[nodiscard]] Field residual() const;

private:
  blas::Set basis_;
  blas::Matrices gram_;
  std::vector<LeastResidual> fits_;
};

// The host never waits.
Field inner_mr(const LinearOperator& matrix, const Field& b, int steps, double omega);
// Flexible, and never restarted. The host waits once in a step.
Field inner_gcr(const LinearOperator& matrix, const Field& b, const Effort& effort,
                const std::function<Field(const Field&)>& precondition);
// Restarted after `basis` steps. The host waits once in a restart.
Field inner_ca_gcr(const NearIdentity& matrix, const Field& b, const Effort& effort, int basis);

} // namespace quiver
