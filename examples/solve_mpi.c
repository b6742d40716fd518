// Solves the Wilson Dirac equation on unit links, with the lattice split in t over all ranks. A point source's
// solution, summed over the lattice, must be the free propagator at zero momentum.
//
//   mpicc solve_mpi.c -I PREFIX/include -L PREFIX/lib -Wl,-rpath,PREFIX/lib -lquda -lm && mpirun -n 2 ./a.out
#include <mpi.h>
#include <quda.h>

#include <math.h>
#include <stdlib.h>

// Extents and arrays are those of one rank.
enum { extent = 4, sites = extent * extent * extent * extent };
static double links[sites][4][3][3][2];
static double source[sites][24], solution[sites][24];

static void load_unit_links(void) {
  for (int site = 0; site < sites; site++)
    for (int mu = 0; mu < 4; mu++)
      for (int c = 0; c < 3; c++) links[site][mu][c][c][0] = 1;

  QudaGaugeParam gauge = newQudaGaugeParam();
  for (int mu = 0; mu < 4; mu++) gauge.X[mu] = extent;
  gauge.type = QUDA_WILSON_LINKS;
  gauge.gauge_order = QUDA_MILC_GAUGE_ORDER;
  gauge.anisotropy = 1;
  gauge.t_boundary = QUDA_PERIODIC_T;
  gauge.cpu_prec = gauge.cuda_prec = QUDA_DOUBLE_PRECISION;
  gauge.reconstruct = QUDA_RECONSTRUCT_12;
  loadGaugeQuda(links, &gauge);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm group = MPI_COMM_WORLD;
  int rank = 0;
  int grid[4] = {1, 1, 1, 1};
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &grid[3]);

  QudaInvertParam param = newQudaInvertParam();
  param.dslash_type = QUDA_WILSON_DSLASH;
  param.kappa = 0.11;
  param.mass_normalization = QUDA_KAPPA_NORMALIZATION;
  param.dagger = QUDA_DAG_NO;
  param.dirac_order = QUDA_DIRAC_ORDER;
  param.gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
  param.cpu_prec = param.cuda_prec = QUDA_DOUBLE_PRECISION;
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  param.inv_type = QUDA_BICGSTAB_INVERTER;
  param.solution_type = QUDA_MAT_SOLUTION;
  param.solve_type = QUDA_DIRECT_PC_SOLVE;
  param.matpc_type = QUDA_MATPC_EVEN_EVEN;
  param.tol = 1e-12;
  param.maxiter = 1000;
  param.reliable_delta = 0.1;

  setMPICommHandleQuda(&group);           // needed only for a group other than MPI_COMM_WORLD
  initCommsGridQuda(4, grid, NULL, NULL); // the default map from grid points to ranks
  initQuda(-1);                           // a device by the rank within its host
  load_unit_links();
  source[0][0] = rank == 0 ? 1 : 0;
  invertQuda(solution, source, &param);
  endQuda();

  double sum = 0;
  for (int site = 0; site < sites; site++) sum += solution[site][0];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, group);
  const double expected = 1 / (1 - 8 * param.kappa);
  if (rank == 0) printf("%d iterations; the sum is %.10f, and 1 / (1 - 8 kappa) is %.10f\n", param.iter, sum, expected);
  MPI_Finalize();
  return fabs(sum - expected) < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
