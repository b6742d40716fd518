// The life of MPI in this process. Private to this layer.
#pragma once

namespace quiver {

// True between MPI_Init and MPI_Finalize, whoever called them.
bool mpi_is_running();

// Starts MPI if it is not running and a launcher says that the job has several ranks. Returns whether it now runs.
bool join_job();

} // namespace quiver
