#include "solvers/preconditioner.hpp"

#include "blas/blas.hpp"
#include "runtime/context.hpp"
#include "solvers/solve.hpp"

namespace quiver {

void Preconditioner::apply(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live) {
  Field inner_r = r.format() == format_ ? r : r.like(format_);
  Field inner_z = z.format() == format_ ? z : z.like(format_);
  blas::copy(inner_r, r, live);
  approximate(matrix, inner_z, inner_r, live);
  blas::copy(z, inner_z, live);
}

double InnerSolve::bytes(const Field& like) const {
  constexpr int others = 7; // r and z, the solver's residual, a correction in single precision, and two between hops
  return (work_vectors(settings_) + others + (sweeps_ > 1 ? 2 : 0)) * vector_bytes(like);
}

void InnerSolve::solve_alone(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live) const {
  const Context::Isolation alone(r.context());
  solve_roughly(matrix, z, r, settings_, live);
}

void InnerSolve::approximate(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live) {
  if (!prepared_) {
    prepared_ = true;
    // An operator's first use in a format may be collective, and a rank whose part of r is zero would miss it.
    if (sweeps_ > 0) matrix.apply(z, r, {live});
    settings_.basis = settled_basis(matrix, r, settings_);
  }
  if (sweeps_ == 0) return solve_roughly(matrix, z, r, settings_, live);
  solve_alone(matrix, z, r, live);
  for (int sweep = 1; sweep < sweeps_; sweep++) {
    Field left = r.like();
    Field step = r.like();
    matrix.apply(left, z, {live});
    blas::axpbyz(left, 1, r, -1, left, live);
    solve_alone(matrix, step, left, live);
    blas::axpy(z, 1, step, live);
  }
}

} // namespace quiver
