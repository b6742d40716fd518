// An approximate inverse, for the flexible methods. It need not be linear, nor the same from one call to the next.
#pragma once

#include "dirac/linear_operator.hpp"
#include "solvers/settings.hpp"

namespace quiver {

class Preconditioner {
public:
  explicit Preconditioner(Format format) : format_(format) {}
  virtual ~Preconditioner() = default;

  // z = about A^-1 r, for the matrix of the outer solve. z and r are in any format; z is not read. Collective.
  void apply(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live);

  // The same, for systems on which PCG starts afresh.
  virtual void start(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live) {
    apply(matrix, z, r, live);
  }
  // The memory that it needs for each right-hand side, for vectors like these.
  [[nodiscard]] virtual double bytes(const Field& like) const = 0;

protected:
  [[nodiscard]] double vector_bytes(const Field& like) const {
    return static_cast<double>(like.like(format_, 0).vector_bytes());
  }
  // The same, with z and r in the preconditioner's own format.
  virtual void approximate(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live) = 0;

private:
  Format format_;
};

// A rough solve with the same matrix, in the format settings.sloppy. It serves one matrix.
class InnerSolve final : public Preconditioner {
public:
  // With Schwarz sweeps, each rank solves on its own part of the lattice, with no messages and no global sums: the
  // additive Schwarz method without overlap. Between sweeps the residual is brought up to date, with messages.
  explicit InnerSolve(SolverSettings settings, int schwarz_sweeps = 0)
      : Preconditioner(settings.sloppy), settings_(std::move(settings)), sweeps_(schwarz_sweeps) {}

  [[nodiscard]] double bytes(const Field& like) const override;

private:
  void approximate(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live) override;
  void solve_alone(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live) const;

  SolverSettings settings_;
  int sweeps_;
  bool prepared_ = false;
};

} // namespace quiver
