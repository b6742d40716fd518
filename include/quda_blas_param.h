// Parameters of batched dense algebra. Clients include quda.h.
#pragma once

#include "quda_types.h"

// Describes a batch of products C = alpha A B + beta C, or of inversions.
typedef struct QudaBLASParam_s {
  size_t struct_size;
  QudaBLASType blas_type;
  QudaBLASDataType data_type;
  QudaBLASDataOrder data_order;
  int batch_count;
  int inv_mat_size;

  // Products.
  QudaBLASOperation trans_a;
  QudaBLASOperation trans_b;
  int m;
  int n;
  int k;
  int lda;
  int ldb;
  int ldc;
  int a_offset;
  int b_offset;
  int c_offset;
  int a_stride;
  int b_stride;
  int c_stride;
  QuiverComplex alpha;
  QuiverComplex beta;
} QudaBLASParam;
