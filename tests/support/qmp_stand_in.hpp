// The part of QMP that the library asks, for one file of a test program.
#pragma once

#include <mpi.h>

#include <array>
#include <functional>

inline struct {
  MPI_Comm group = MPI_COMM_NULL;
  std::array<int, 4> grid{1, 1, 1, 1};
  int dimensions = 0;
  std::function<int(const int*)> rank_at;
} qmp;

// NOLINTBEGIN(readability-identifier-naming,misc-definitions-in-headers)
extern "C" {
int QMP_is_initialized() { return 1; }
int QMP_get_number_of_nodes() { return qmp.grid[0] * qmp.grid[1] * qmp.grid[2] * qmp.grid[3]; }
int QMP_get_logical_number_of_dimensions() { return qmp.dimensions; }
const int* QMP_get_logical_dimensions() { return qmp.dimensions > 0 ? qmp.grid.data() : nullptr; }
int QMP_get_node_number_from(const int* coordinates) { return qmp.rank_at(coordinates); }
void* QMP_comm_get_default() { return &qmp.group; }
int QMP_get_mpi_comm(void* communicator, void** address) {
  *address = communicator;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming,misc-definitions-in-headers)
