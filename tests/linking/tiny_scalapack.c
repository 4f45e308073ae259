/* A ScaLAPACK of one process and one routine, which says that it was called. It is built as an
 * archive, with 8-byte integers, and without its routine. */
#include <mpi.h>
#include <stdio.h>

#include "tiny_scalapack.h"

#pragma GCC visibility push(default)

#ifndef WITHOUT_BLACS
void blacs_gridinfo_(const INTEGER *context, INTEGER *rows, INTEGER *cols, INTEGER *row,
                     INTEGER *col) {
  *rows = *cols = *context == CONTEXT ? 1 : -1;
  *row = *col = *context == CONTEXT ? 0 : -1;
}

void blacs_get_(const INTEGER *context, const INTEGER *what, INTEGER *value) {
  static MPI_Comm grid = MPI_COMM_NULL;
  if (grid == MPI_COMM_NULL) MPI_Comm_dup(MPI_COMM_SELF, &grid);
  *value = *context == CONTEXT && *what == 10 ? MPI_Comm_c2f(grid) : -1;
}
#endif

#ifndef WITHOUT_ROUTINES
void pdpotrf_(const char *uplo, const INTEGER *n, double *a, const INTEGER *ia, const INTEGER *ja,
              const INTEGER *desc, INTEGER *info, size_t length) {
  (void)ia, (void)ja, (void)desc;
  printf("tiny pdpotrf: uplo %c, length %zu, n %ld\n", *uplo, length, (long)*n);
  *a = -1;
  *info = 0;
}
#endif
