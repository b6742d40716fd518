// A client of libquda.so that starts as Chroma does: it has a QMP, and tells the library nothing about its ranks.
// Usage: chroma_qmp_job whole | halves | undeclared | no-map
#include "reference/reference.hpp"
#include "support/qmp_stand_in.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace {

using namespace quiver::reference;

// The ranks split t, last rank first, which is not the library's own order.
int place_of(int rank) { return qmp.grid[3] - 1 - rank; }

// The distance of a solve from the known solution. Compressed links carry the boundary sign only on the last rank in t,
// so the library must know its place as well as its neighbours.
double error_of_a_solve(int rank, std::uint64_t seed) {
  constexpr Extents local{4, 2, 2, 4};
  const Lattice global({local[0], local[1], local[2], local[3] * qmp.grid[3]});
  const Coords origin{0, 0, 0, local[3] * place_of(rank)};

  QudaGaugeParam gauge = newQudaGaugeParam();
  std::ranges::copy(local, gauge.X);
  gauge.type = QUDA_WILSON_LINKS;
  gauge.gauge_order = QUDA_QDP_GAUGE_ORDER;
  gauge.anisotropy = 1;
  gauge.t_boundary = QUDA_ANTI_PERIODIC_T;
  gauge.cpu_prec = gauge.cuda_prec = QUDA_DOUBLE_PRECISION;
  gauge.reconstruct = QUDA_RECONSTRUCT_12;

  QudaInvertParam param = newQudaInvertParam();
  param.dslash_type = QUDA_WILSON_DSLASH;
  param.kappa = 0.1;
  param.mass_normalization = QUDA_ASYMMETRIC_MASS_NORMALIZATION;
  param.matpc_type = QUDA_MATPC_ODD_ODD;
  param.solution_type = QUDA_MATPC_SOLUTION;
  param.solve_type = QUDA_DIRECT_PC_SOLVE;
  param.inv_type = QUDA_BICGSTAB_INVERTER;
  param.dagger = QUDA_DAG_NO;
  param.dirac_order = QUDA_DIRAC_ORDER;
  param.gamma_basis = degrand_rossi;
  param.cpu_prec = param.cuda_prec = QUDA_DOUBLE_PRECISION;
  param.tol = 1e-12;
  param.maxiter = 200;
  param.reliable_delta = 0.1;

  const Background fields(with_time_boundary(random_links(global, seed), gauge.t_boundary));
  const Spinor known = random_spinor(global, seed, Sites::odd);
  Spinor b = local_part(Operator(fields, param).mat(known), local, origin);
  Spinor x(b.lattice, Sites::odd);
  loadGaugeQuda(QdpLinks(local_part(fields.links, local, origin)).data(), &gauge);
  invertQuda(x.data(), b.data(), &param);
  return relative_distance(x, local_part(known, local, origin));
}

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): that fails the test
  const std::string_view scene = argc > 1 ? argv[1] : "";
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int job = scene == "halves" ? rank % 2 : 0;
  MPI_Comm_split(MPI_COMM_WORLD, job, rank, &qmp.group);
  MPI_Comm_rank(qmp.group, &rank);
  MPI_Comm_size(qmp.group, &qmp.grid[3]);
  qmp.dimensions = scene == "undeclared" ? 0 : 4;
  qmp.rank_at = [](const int* point) { return place_of(point[3]); };

  if (scene == "no-map") initCommsGridQuda(4, qmp.grid.data(), nullptr, nullptr);
  initQuda(-1);
  const double error = error_of_a_solve(rank, 1 + job);
  endQuda();
  MPI_Finalize();
  std::printf("the solution is off by %g\n", error);
  return error < 1e-10 ? EXIT_SUCCESS : EXIT_FAILURE;
}
