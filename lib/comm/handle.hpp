#pragma once

#include <memory>

namespace quiver {

// A copy of the MPI_Comm variable at this address, for a GridRequest that is made after the variable has gone.
std::shared_ptr<const void> copy_mpi_handle(const void* mpi_communicator);

} // namespace quiver
