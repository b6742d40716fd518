// A two-level preconditioner for CG on an even-odd normal matrix, or on any other Hermitian positive one. It owns its
// space, and borrows the matrix only during a call, so it outlives the links. Every call that takes a matrix is
// collective.
#pragma once

#include "solvers/preconditioner.hpp"
#include "two_level/plan.hpp"

namespace quiver::two_level {

class TwoLevel {
public:
  // `like` is in half precision.
  TwoLevel(const LinearOperator& matrix, const Field& like, const Plan& plan);
  // From a file that `save` has written, or from one of eigenvectors.
  TwoLevel(const LinearOperator& matrix, const Field& like, const Request& request, const std::string& path);

  // Finds out how the matrix has changed, and follows it: a multiple of 1 costs nothing, and anything else takes a new
  // Galerkin product. False if the space is of no use for this matrix.
  [[nodiscard]] bool follow(const LinearOperator& matrix, const Field& like);
  // Whether the quark is so light that this is faster than plain CG.
  [[nodiscard]] bool gains() const;
  // The iterations for this many e-folds, beyond which the space has failed.
  [[nodiscard]] int patience(double folds) const;
  // Whether it was made for another matrix, or read, so that a new one may do better.
  [[nodiscard]] bool is_second_hand() const { return second_hand_; }
  // From now on it gains nothing.
  void give_up() { has_failed_ = true; }

  // It borrows this.
  [[nodiscard]] std::shared_ptr<Preconditioner> preconditioner() const;
  void save(const std::string& path, const LinearOperator& matrix, Parity parity) const;
  [[nodiscard]] std::size_t bytes() const { return space_->bytes() + probes_.size() * probes_.vector_bytes(); }
  // "deflation with 192 low modes in 16 bits"
  [[nodiscard]] std::string description() const { return space_->description(); }

private:
  void note(const LinearOperator& matrix);
  [[nodiscard]] Scalars quotients(const LinearOperator& matrix) const;

  std::unique_ptr<CoarseSpace> space_;
  Cycle cycle_{};
  bool second_hand_ = false;
  bool has_failed_ = false;
  Field probes_;
  Scalars quotients_; // theirs, under the matrix that the space is for
};

} // namespace quiver::two_level
