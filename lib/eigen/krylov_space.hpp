// A block Krylov decomposition P V = V H + Q B, where P is an operator projected off some locked vectors, and the
// columns of V and of the next block Q are orthonormal. Every call is collective.
#pragma once

#include "eigen/eigensolver.hpp"
#include "eigen/small_problems.hpp"

namespace quiver::eig {

class KrylovSpace {
public:
  using Multiply = std::function<void(Field& out, const Field& in)>;

  // It starts from the noise of this seed. `locked` may be an empty batch. It borrows the planned settings.
  KrylovSpace(Multiply multiply, bool hermitian, const Field& locked, const EigenSettings& settings, int seed);

  [[nodiscard]] const Field& basis() const { return basis_; }
  [[nodiscard]] int size() const { return basis_.size(); }
  [[nodiscard]] Matrix projection() const { return h_.topRows(size()); }
  // |P V y - V H y| for each column y.
  [[nodiscard]] Eigen::VectorXd residuals(const Matrix& y) const;

  // Adds blocks while V has no more than `most` vectors.
  void extend(int most);
  // Keeps the first Schur vectors of H.
  void truncate(const Schur& form, int count);
  // Takes V to be invariant, and goes on from new noise.
  void reseed();

private:
  void fill(Field noise);
  // Makes `w` orthonormal, and orthogonal to V and the locked vectors. Returns C and R of w = V C + (new w) R, stacked.
  Matrix orthonormalise(Field& w);

  Multiply multiply_;
  bool hermitian_;
  const EigenSettings& settings_;
  std::uint64_t seed_;
  Field locked_;
  Field basis_;
  Field next_;
  Matrix h_; // H above B
};

} // namespace quiver::eig
