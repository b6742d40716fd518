// The ranks of a program that uses QMP, such as Chroma, which tells the library nothing about them.
#pragma once

#include "comm/communicator.hpp"

#include <optional>

namespace quiver {

// QMP's logical topology, rank map and communicator, or nothing unless the program has QMP and has started it. Throws
// if there are several ranks and no four-dimensional topology.
std::optional<GridRequest> grid_from_qmp();

// The address of the MPI_Comm of QMP's ranks, or null.
const void* qmp_communicator();
// Empty unless QMP has declared this grid on these ranks, in this order.
RankMap qmp_rank_map(const Extents& grid, const void* mpi_communicator);

} // namespace quiver
