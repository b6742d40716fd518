// Solves the clover Dirac equation for a point source on unit links, and checks the answer by applying the operator.
//
//   cc solve.c -I PREFIX/include -L PREFIX/lib -Wl,-rpath,PREFIX/lib -lquda -lm
#include <quda.h>

#include <math.h>
#include <stdlib.h>

enum { extent = 8, sites = extent * extent * extent * extent, spinor_reals = 24 * sites };

// Even sites come first. A link is 3x3 complex numbers, row by row; a spinor is 4 spins of 3 colours.
static double links[sites][4][3][3][2];
static double source[spinor_reals], solution[spinor_reals], check[spinor_reals];

static void load_unit_links(void) {
  for (int site = 0; site < sites; site++)
    for (int mu = 0; mu < 4; mu++)
      for (int c = 0; c < 3; c++) links[site][mu][c][c][0] = 1;

  QudaGaugeParam gauge = newQudaGaugeParam();
  for (int mu = 0; mu < 4; mu++) gauge.X[mu] = extent;
  gauge.type = QUDA_WILSON_LINKS;
  gauge.gauge_order = QUDA_MILC_GAUGE_ORDER;
  gauge.anisotropy = 1;
  gauge.t_boundary = QUDA_PERIODIC_T; // states what is in the links; the library applies no sign of its own
  gauge.cpu_prec = gauge.cuda_prec = QUDA_DOUBLE_PRECISION;
  gauge.reconstruct = QUDA_RECONSTRUCT_12;
  loadGaugeQuda(links, &gauge);
}

int main(void) {
  QudaInvertParam param = newQudaInvertParam();
  param.dslash_type = QUDA_CLOVER_WILSON_DSLASH;
  param.kappa = 0.11;
  param.clover_csw = 1;
  param.mass_normalization = QUDA_KAPPA_NORMALIZATION;
  param.dagger = QUDA_DAG_NO;
  param.dirac_order = QUDA_DIRAC_ORDER;
  param.gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
  param.cpu_prec = param.cuda_prec = QUDA_DOUBLE_PRECISION;
  param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  param.inv_type = QUDA_CG_INVERTER;
  param.solution_type = QUDA_MAT_SOLUTION;
  param.solve_type = QUDA_NORMOP_PC_SOLVE;
  param.matpc_type = QUDA_MATPC_EVEN_EVEN;
  param.tol = 1e-10;
  param.maxiter = 1000;
  param.reliable_delta = 0.1;

  initQuda(-1);
  load_unit_links();
  loadCloverQuda(NULL, NULL, &param); // computes the term from the links
  source[0] = 1;
  invertQuda(solution, source, &param);
  MatQuda(check, solution, &param);
  endQuda();

  double residual = 0;
  for (int k = 0; k < spinor_reals; k++) residual = hypot(residual, check[k] - source[k]);
  printf("%d iterations, |b - Mx| / |b| = %.1e\n", param.iter, residual);
  return residual < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
