// A deflation space that lasts from solve to solve, and follows the operator.
#pragma once

#include "core/log.hpp"
#include "eigen/deflation.hpp"
#include "quarks/solver_spec.hpp"

namespace quiver {

using KeptModes = std::optional<Deflation>;

// The lowest modes of a solver's matrix, computed or read, for vectors like these. Collective.
Deflation new_space(const LinearOperator& matrix, const Field& like, Parity parity, EigenRequest request);

// Frees a space that does not serve, if there is one. Its successor is then not saved, since the file holds the space
// that the caller asked for.
void make_room(KeptModes& kept, EigenRequest& successor, const Log& log);

// The modes to deflate with. A kept space is brought up to date with the matrix, or replaced if it cannot serve.
// Collective.
Deflation modes_for(KeptModes& kept, const LinearOperator& matrix, const Field& like, Parity parity,
                    const DeflationSpec& spec);

} // namespace quiver
