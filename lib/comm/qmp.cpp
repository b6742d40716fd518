#include "comm/qmp.hpp"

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

std::optional<GridRequest> grid_from_qmp() {
  if (QMP_is_initialized == nullptr || QMP_is_initialized() == 0) return std::nullopt;

  GridRequest request;
  if (QMP_get_mpi_comm != nullptr) {
    void* address = nullptr;
    QMP_get_mpi_comm(QMP_comm_get_default(), &address);
    request.mpi_communicator = address;
  }
  const int ranks = QMP_get_number_of_nodes();
  if (ranks == 1) return request;

  const int dimensions = QMP_get_logical_number_of_dimensions != nullptr ? QMP_get_logical_number_of_dimensions() : 0;
  require(dimensions == 4,
          "QMP has {} ranks and a logical topology of {} dimensions; declare one of 4 before initQuda (in Chroma, with "
          "-geom X Y Z T) or call initCommsGridQuda",
          ranks, dimensions);
  const int* extents = QMP_get_logical_dimensions();
  request.grid = {extents[0], extents[1], extents[2], extents[3]};
  request.map = [](const Coords& point) { return QMP_get_node_number_from(point.data()); };
  return request;
}

} // namespace quiver
