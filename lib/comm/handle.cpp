#include "comm/handle.hpp"

#include <mpi.h>

namespace quiver {

std::shared_ptr<const void> copy_mpi_handle(const void* mpi_communicator) {
  return std::make_shared<MPI_Comm>(*static_cast<const MPI_Comm*>(mpi_communicator));
}

} // namespace quiver
