// Deflation of the coarsest level. Krylov methods are slow on the smallest singular vectors of the reduced matrix
// K = 1 - H, so a solve starts from the combination of them that leaves the least residual.
#pragma once

#include "multigrid/coarse_level.hpp"
#include "multigrid/minimise.hpp"

namespace quiver::mg {

// The lowest eigenvectors of K^dagger K, by Lanczos. Collective.
Field lowest_modes(const CoarseLevel& level, Parity parity, int count);

// Vectors V whose images K V are orthonormal. Since the images are those under the present K, modes that are poor, or
// belong to another mass or twist, can only lower a residual less.
class LowModes {
public:
  LowModes(const Level& level, Parity parity, const Field& modes);

  // As solve_by_powers, with the level and the parity that were given above.
  [[nodiscard]] Field solve(const Level& level, const Field& b, Parity parity, Effort effort, int basis) const;

private:
  blas::Set vectors_;
  blas::Set images_;
};

} // namespace quiver::mg
