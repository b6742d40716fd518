// The least of |v - sum over k of c_k w_k|, from the inner products of the vectors alone.
#pragma once

#include "blas/block.hpp"

namespace quiver {

struct LeastResidual {
  blas::Matrix c; // zero if the inner products are not finite
  double norm2;
};

// `gram` holds the inner products of v, w_0, w_1, ... Each w_k is known to a relative error of `rounding`, which keeps
// the coefficients from magnifying it.
LeastResidual least_residual(const blas::Matrix& gram, double rounding);
// The same with v = v_0 and w_k = v_k - v_k+1, from the inner products of the v_k.
LeastResidual least_residual_of_differences(blas::Matrix gram, double rounding);

// The relative error of a vector that an operator has produced in this format.
inline double rounding_in(Format format) { return std::max(epsilon(format), 0x1p-21); }

} // namespace quiver
