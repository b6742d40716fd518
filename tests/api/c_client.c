// Compiled as strict C99, the way MILC sees the headers.
#include <quda.h>
#include <quiver.h>

#include <complex.h>

// MILC repeats this definition, which is legal only while the two agree.
#define QUDA_INVALID_ENUM INT_MIN

QudaInvertParam param_from_c(void) {
  struct QudaInvertParam_s param = newQudaInvertParam();
  param.struct_size = sizeof param;
  param.b_5[1] = 1.5 - 0.25 * I;
  param.residual_type = QUDA_L2_RELATIVE_RESIDUAL | QUDA_HEAVY_QUARK_RESIDUAL;
  param.clock = 7;
  return param;
}
