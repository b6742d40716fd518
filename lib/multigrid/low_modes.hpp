// Deflation of the coarsest level. Krylov methods are slow on the smallest singular vectors of the reduced matrix
// K = 1 - H, so a solve starts from the combination of them that leaves the least residual.
#pragma once

#include "multigrid/coarse_level.hpp"

namespace quiver::mg {

// The lowest eigenvectors of K^dagger K, by Lanczos. Collective.
Field lowest_modes(const CoarseLevel& level, Parity parity, int count);

// Vectors V whose images K V are orthonormal. Since the images are those under the present K, modes that are poor, or
// belong to another mass or twist, can only lower a residual less.
class LowModes {
public:
  LowModes(const LinearOperator& matrix, const Field& modes);

  // As inner_ca_gcr, with the matrix that was given above.
  [[nodiscard]] Field solve(const NearIdentity& matrix, const Field& b, Effort effort, int basis) const;
  [[nodiscard]] std::size_t bytes() const { return images_.empty() ? 0 : 2 * images_.size() * bytes_of(images_[0]); }

private:
  blas::Set vectors_;
  blas::Set images_;
};

} // namespace quiver::mg
