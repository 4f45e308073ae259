/* Prints the Cholesky factor of the number 9. The tiny ScaLAPACK makes it -1. */
#include <mpi.h>
#include <stdio.h>

#include "tiny_scalapack.h"

void pdpotrf_(const char *uplo, const INTEGER *n, double *a, const INTEGER *ia, const INTEGER *ja,
              const INTEGER *desc, INTEGER *info);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  INTEGER one = 1, info = -1, desc[] = {1, CONTEXT, 1, 1, 1, 1, 0, 0, 1};
  double a = 9;
  pdpotrf_("L", &one, &a, &one, &one, desc, &info);
  printf("factor %g, info %ld\n", a, (long)info);
  return MPI_Finalize();
}
