// The life of MPI in this process. Private to this layer.
#pragma once

#include <mpi.h>

#include <chrono>

namespace quiver {

// True between MPI_Init and MPI_Finalize, whoever called them.
bool mpi_is_running();

// Starts MPI if it is not running and a launcher says that the job has several ranks. Returns whether it now runs.
bool join_job();

// The communicator at this address, or the whole job's for a null one.
MPI_Comm group_at(const void* address);

// This process's number among those of the whole job on its host, as the launcher gives it, or else its rank in the
// job.
int place_in_job();

// False if the request is still open after that time. It then stays open.
bool completes_within(MPI_Request& request, std::chrono::milliseconds patience);

} // namespace quiver
