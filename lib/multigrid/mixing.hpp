// Linear combinations of the vectors of one batch, over the whole lattice.
#pragma once

#include "blas/block.hpp"

namespace quiver::mg {

// The combinations that are orthonormal; none if the vectors are dependent or not finite. Collective.
std::optional<blas::Matrix> orthonormal_weights(const Field& vectors);
// New vectors, one for each column.
Field combined(const Field& vectors, const blas::Matrix& weights);

} // namespace quiver::mg
