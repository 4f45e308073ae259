/* Level 3 PBLAS. */
#include "operands.h"

#define GEMM_PARAMETERS                                                                            \
  letter transa, letter transb, integer m, integer n, integer k, const void *alpha, const void *a, \
      integer ia, integer ja, integer desca, const void *b, integer ib, integer jb, integer descb, \
      const void *beta, void *c, integer ic, integer jc, integer descc
#define GEMM_ARGUMENTS \
  transa, transb, m, n, k, alpha, a, ia, ja, desca, b, ib, jb, descb, beta, c, ic, jc, descc

static void gemm(routine *called, GEMM_PARAMETERS) {
  stand_in call;
  if (enter(&call, called, desca)) {
    bool plain_a = is_letter(transa, 'N'), plain_b = is_letter(transb, 'N');
    scalift_matrix A = pblas_matrix(&call, plain_a ? *m : *k, plain_a ? *k : *m, a, ia, ja, desca);
    scalift_matrix B = pblas_matrix(&call, plain_b ? *k : *n, plain_b ? *n : *k, b, ib, jb, descb);
    scalift_matrix C = pblas_matrix(&call, *m, *n, c, ic, jc, descc);
    if (scalift_gemm(*transa, *transb, scalar(&call, alpha), A, B, scalar(&call, beta), C) ==
        SCALIFT_OK)
      return;
  }
  FORWARD(&call, (GEMM_PARAMETERS, size_t, size_t), GEMM_ARGUMENTS, 1, 1);
}

STAND_IN(psgemm_, SCALIFT_FLOAT, gemm, (GEMM_PARAMETERS), GEMM_ARGUMENTS)
STAND_IN(pdgemm_, SCALIFT_DOUBLE, gemm, (GEMM_PARAMETERS), GEMM_ARGUMENTS)
STAND_IN(pcgemm_, SCALIFT_COMPLEX_FLOAT, gemm, (GEMM_PARAMETERS), GEMM_ARGUMENTS)
STAND_IN(pzgemm_, SCALIFT_COMPLEX_DOUBLE, gemm, (GEMM_PARAMETERS), GEMM_ARGUMENTS)

#define TRSM_PARAMETERS                                                                         \
  letter side, letter uplo, letter trans, letter diag, integer m, integer n, const void *alpha, \
      const void *a, integer ia, integer ja, integer desca, void *b, integer ib, integer jb,    \
      integer descb
#define TRSM_ARGUMENTS side, uplo, trans, diag, m, n, alpha, a, ia, ja, desca, b, ib, jb, descb

static void trsm(routine *called, TRSM_PARAMETERS) {
  stand_in call;
  if (enter(&call, called, desca)) {
    int order = is_letter(side, 'L') ? *m : *n;
    scalift_matrix A = pblas_matrix(&call, order, order, a, ia, ja, desca);
    scalift_matrix B = pblas_matrix(&call, *m, *n, b, ib, jb, descb);
    if (scalift_trsm(*side, *uplo, *trans, *diag, scalar(&call, alpha), A, B) == SCALIFT_OK) return;
  }
  FORWARD(&call, (TRSM_PARAMETERS, size_t, size_t, size_t, size_t), TRSM_ARGUMENTS, 1, 1, 1, 1);
}

STAND_IN(pstrsm_, SCALIFT_FLOAT, trsm, (TRSM_PARAMETERS), TRSM_ARGUMENTS)
STAND_IN(pdtrsm_, SCALIFT_DOUBLE, trsm, (TRSM_PARAMETERS), TRSM_ARGUMENTS)
STAND_IN(pctrsm_, SCALIFT_COMPLEX_FLOAT, trsm, (TRSM_PARAMETERS), TRSM_ARGUMENTS)
STAND_IN(pztrsm_, SCALIFT_COMPLEX_DOUBLE, trsm, (TRSM_PARAMETERS), TRSM_ARGUMENTS)
