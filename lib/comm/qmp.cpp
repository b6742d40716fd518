#include "comm/qmp.hpp"

#include "comm/job.hpp"
#include "core/error.hpp"

// Weak, so that the library needs no QMP: they are null unless the program has one. Unlike dlsym, this also finds a
// QMP that is linked statically, since the linker exports whatever a shared library refers to.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak]] int QMP_is_initialized();
[[gnu::weak]] int QMP_get_number_of_nodes();
[[gnu::weak]] int QMP_get_logical_number_of_dimensions(); // 0 until a topology is declared
[[gnu::weak]] const int* QMP_get_logical_dimensions();
[[gnu::weak]] int QMP_get_node_number_from(const int* coordinates);
[[gnu::weak]] void* QMP_comm_get_default();
[[gnu::weak]] int QMP_get_mpi_comm(void* communicator, void** address); // only in a QMP that is built on MPI
}
// NOLINTEND(readability-identifier-naming)

namespace quiver {
namespace {

bool qmp_runs() { return QMP_is_initialized != nullptr && QMP_is_initialized() != 0; }

int qmp_dimensions() {
  return qmp_runs() && QMP_get_logical_number_of_dimensions != nullptr ? QMP_get_logical_number_of_dimensions() : 0;
}

Extents qmp_grid() {
  const int* extents = QMP_get_logical_dimensions();
  return {extents[0], extents[1], extents[2], extents[3]};
}

int qmp_rank_at(const Coords& point) { return QMP_get_node_number_from(point.data()); }

} // namespace

const void* qmp_communicator() {
  void* address = nullptr;
  if (qmp_runs() && QMP_get_mpi_comm != nullptr) QMP_get_mpi_comm(QMP_comm_get_default(), &address);
  return address;
}

RankMap qmp_rank_map(const Extents& grid, const void* mpi_communicator) {
  if (qmp_dimensions() != 4 || qmp_grid() != grid) return {};
  int likeness = MPI_IDENT;
  if (const void* qmps = qmp_communicator(); qmps != nullptr && group_at(mpi_communicator) != MPI_COMM_NULL)
    MPI_Comm_compare(group_at(qmps), group_at(mpi_communicator), &likeness);
  return likeness == MPI_IDENT || likeness == MPI_CONGRUENT ? qmp_rank_at : RankMap();
}

std::optional<GridRequest> grid_from_qmp() {
  if (!qmp_runs()) return std::nullopt;
  const int ranks = QMP_get_number_of_nodes();
  if (ranks == 1) return GridRequest{{1, 1, 1, 1}, {}, qmp_communicator()};
  require(qmp_dimensions() == 4,
          "QMP has {} ranks and a logical topology of {} dimensions; declare one of 4 before initQuda (in Chroma, with "
          "-geom X Y Z T) or call initCommsGridQuda",
          ranks, qmp_dimensions());
  return GridRequest{qmp_grid(), qmp_rank_at, qmp_communicator()};
}

} // namespace quiver
