// C34: MILC with QMP and -qmp-logic-map 3 2 1 0, so that t runs fastest in a rank's number. It runs on four ranks.
// Usage: milc_qmp_job with-communicator | without
#include "reference/hop.hpp"
#include "reference/random.hpp"
#include "support/qmp_stand_in.hpp"

#include <quda_milc_interface.h>

#include <cstdlib>
#include <string_view>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): that fails the test
  using namespace quiver::reference;
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  qmp = {MPI_COMM_WORLD, {1, 1, 2, 2}, 4, [](const int* point) { return 2 * point[2] + point[3]; }};

  constexpr Extents global{2, 2, 4, 4};
  constexpr Extents local{2, 2, 2, 2};
  const Coords origin{0, 0, 2 * (rank / 2), 2 * (rank % 2)};
  const Links links = random_links(Lattice(global), 1);
  const Spinor b = random_spinor(Lattice(global), 2, Sites::all, 1);

  qudaSetMPICommHandle(argc > 1 && argv[1] == std::string_view("without") ? nullptr : &qmp.group);
  qudaInit({QUDA_SILENT, {global.data(), qmp.grid.data(), 0}});
  Spinor result(Lattice(local), Sites::all, 1);
  QudaInvertArgs_t args{};
  int signal = -1;
  for (const QudaParity parity : {QUDA_EVEN_PARITY, QUDA_ODD_PARITY}) {
    args.evenodd = parity;
    qudaDslash(2, 2, args, local_part(links, local, origin).data(), nullptr, local_part(b, local, origin).data(),
               result.data(), &signal);
  }
  qudaFinalize();
  MPI_Finalize();
  const double error = relative_distance(result, local_part(staggered_hop(links, b), local, origin));
  std::printf("the hop is off by %g\n", error);
  return error < 1e-14 ? EXIT_SUCCESS : EXIT_FAILURE;
}
