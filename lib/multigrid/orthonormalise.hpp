#pragma once

#include "multigrid/aggregates.hpp"

namespace quiver::mg {

// Makes the vectors orthonormal within each piece, by Gram and Schmidt on their inner products in double precision, and
// stores them as the columns of that piece's matrix. Both lists have one entry for each parity, and a piece's inner
// products run over all of them. A vector that depends on earlier ones becomes zero.
void orthonormalise(Context& context, const std::vector<BlockMatrices>& columns, const std::vector<Pieces>& halves);

} // namespace quiver::mg
