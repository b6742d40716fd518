// A C program that knows only an installed library. On unit links a constant vector has no hop, so the solution is the
// source divided by 4 m^2.
#include <quda_milc_interface.h>

enum { sites = 4 * 4 * 4 * 4 };

static double links[4 * sites][18];
static double source[6 * sites];
static double solution[6 * sites];

int main(void) {
  const int extents[4] = {4, 4, 4, 4};
  const int grid[4] = {1, 1, 1, 1};
  const QudaInitArgs_t start = {QUDA_SUMMARIZE, {extents, grid, 0}};
  qudaSetMPICommHandle(NULL);
  qudaInit(start);

  for (int i = 0; i < 4 * sites; i++) links[i][0] = links[i][8] = links[i][16] = 1;
  for (int i = 0; i < 6 * sites; i++) source[i] = 1;
  const QudaInvertArgs_t args = {.max_iter = 10, .evenodd = QUDA_EVEN_PARITY};
  double residual = 1;
  double heavy_quark = 1;
  int iterations = -1;
  qudaInvert(2, 2, 0.25, args, 1e-12, 0, links, NULL, source, solution, &residual, &heavy_quark, &iterations);
  qudaFinalize();

  int wrong = 0;
  for (int i = 0; i < 6 * sites; i++) {
    const double error = solution[i] - (i < 3 * sites ? 4 : 0);
    wrong += !(error * error < 1e-24);
  }
  printf("%d wrong components\n", wrong);
  return wrong != 0;
}
