// What Lanczos and Arnoldi share at their start and their end.
#pragma once

#include "eigen/eigensolver.hpp"
#include "eigen/small_problems.hpp"

namespace quiver::eig {

// An eigenvalue that is still hidden would show in the residual of the best Ritz pair. None is there once that residual
// is this many times smaller than the pair's distance from those that were found.
inline constexpr double certainty = 1000;

// The settings with every choice made. Throws if they make no sense, or are too large for the space or the device.
EigenSettings planned(const Field& like, EigenSettings settings);

// The complex numbers of one vector, on all ranks.
std::int64_t numbers_in(const Field& like);

Key key_of(Spectrum spectrum);

// Counts how often an operator is applied to a vector. It borrows the operator.
class Counted final : public LinearOperator {
public:
  explicit Counted(const LinearOperator& matrix) : matrix_(matrix) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override {
    count_ += members(how.live, in.size()).size();
    return matrix_.apply(out, in, how);
  }
  [[nodiscard]] std::int64_t count() const { return count_; }

private:
  const LinearOperator& matrix_;
  mutable std::int64_t count_ = 0;
};

enum class Outcome { finished, restart_limit, stalled };

// Fills in `converged` and `ending`, given the residuals and the counts.
void conclude(Eigenpairs& pairs, std::string_view method, const EigenSettings& settings, Outcome outcome);

} // namespace quiver::eig
