/* LU and its solvers. */
#include "operands.h"

#define GETRF_PARAMETERS \
  integer m, integer n, void *a, integer ia, integer ja, integer desca, int *ipiv, int *info
#define GETRF_ARGUMENTS m, n, a, ia, ja, desca, ipiv, info

static void getrf(routine *called, GETRF_PARAMETERS) {
  stand_in call;
  if (enter(&call, called, desca)) {
    scalift_matrix A = factored_matrix(&call, *m, *n, a, ia, ja, desca);
    if (scalift_getrf(A, ipiv, info) == SCALIFT_OK) return;
  }
  FORWARD(&call, (GETRF_PARAMETERS), GETRF_ARGUMENTS);
}

STAND_IN(psgetrf_, SCALIFT_FLOAT, getrf, (GETRF_PARAMETERS), GETRF_ARGUMENTS)
STAND_IN(pdgetrf_, SCALIFT_DOUBLE, getrf, (GETRF_PARAMETERS), GETRF_ARGUMENTS)
STAND_IN(pcgetrf_, SCALIFT_COMPLEX_FLOAT, getrf, (GETRF_PARAMETERS), GETRF_ARGUMENTS)
STAND_IN(pzgetrf_, SCALIFT_COMPLEX_DOUBLE, getrf, (GETRF_PARAMETERS), GETRF_ARGUMENTS)

#define GETRS_PARAMETERS                                                                       \
  letter trans, integer n, integer nrhs, const void *a, integer ia, integer ja, integer desca, \
      const int *ipiv, void *b, integer ib, integer jb, integer descb, int *info
#define GETRS_ARGUMENTS trans, n, nrhs, a, ia, ja, desca, ipiv, b, ib, jb, descb, info

static void getrs(routine *called, GETRS_PARAMETERS) {
  stand_in call;
  if (enter(&call, called, desca)) {
    scalift_matrix A = factored_matrix(&call, *n, *n, a, ia, ja, desca);
    scalift_matrix B = right_sides(&call, A, *nrhs, b, ib, jb, descb);
    *info = 0;
    if (scalift_getrs(*trans, A, ipiv, B) == SCALIFT_OK) return;
  }
  FORWARD(&call, (GETRS_PARAMETERS, size_t), GETRS_ARGUMENTS, 1);
}

STAND_IN(psgetrs_, SCALIFT_FLOAT, getrs, (GETRS_PARAMETERS), GETRS_ARGUMENTS)
STAND_IN(pdgetrs_, SCALIFT_DOUBLE, getrs, (GETRS_PARAMETERS), GETRS_ARGUMENTS)
STAND_IN(pcgetrs_, SCALIFT_COMPLEX_FLOAT, getrs, (GETRS_PARAMETERS), GETRS_ARGUMENTS)
STAND_IN(pzgetrs_, SCALIFT_COMPLEX_DOUBLE, getrs, (GETRS_PARAMETERS), GETRS_ARGUMENTS)

#define GESV_PARAMETERS                                                                        \
  integer n, integer nrhs, void *a, integer ia, integer ja, integer desca, int *ipiv, void *b, \
      integer ib, integer jb, integer descb, int *info
#define GESV_ARGUMENTS n, nrhs, a, ia, ja, desca, ipiv, b, ib, jb, descb, info

static void gesv(routine *called, GESV_PARAMETERS) {
  stand_in call;
  if (enter(&call, called, desca)) {
    scalift_matrix A = factored_matrix(&call, *n, *n, a, ia, ja, desca);
    scalift_matrix B = right_sides(&call, A, *nrhs, b, ib, jb, descb);
    if (scalift_gesv(A, ipiv, B, info) == SCALIFT_OK) return;
  }
  FORWARD(&call, (GESV_PARAMETERS), GESV_ARGUMENTS);
}

STAND_IN(psgesv_, SCALIFT_FLOAT, gesv, (GESV_PARAMETERS), GESV_ARGUMENTS)
STAND_IN(pdgesv_, SCALIFT_DOUBLE, gesv, (GESV_PARAMETERS), GESV_ARGUMENTS)
STAND_IN(pcgesv_, SCALIFT_COMPLEX_FLOAT, gesv, (GESV_PARAMETERS), GESV_ARGUMENTS)
STAND_IN(pzgesv_, SCALIFT_COMPLEX_DOUBLE, gesv, (GESV_PARAMETERS), GESV_ARGUMENTS)
