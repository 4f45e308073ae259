/* Solves A X = B with matrices that never leave the GPUs.
 *
 *   mpicc device_solve.c $(pkg-config --cflags --libs scalift) && mpirun -np 4 ./a.out
 */
#include <scalift.h>
#include <stdio.h>
#include <stdlib.h>

static void check(scalift_status status) {
  if (status == SCALIFT_OK) return;
  fprintf(stderr, "%s\n", scalift_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv) {
  enum { N = 1000, SIDES = 10 };
  MPI_Init(&argc, &argv);
  scalift_grid *grid;
  check(scalift_grid_create(MPI_COMM_WORLD, 0, 0, 'R', &grid));

  scalift_matrix A, X, B;
  check(scalift_matrix_create(grid, SCALIFT_DOUBLE, N, N, 0, &A));
  check(scalift_matrix_create(grid, SCALIFT_DOUBLE, N, SIDES, 0, &X));
  check(scalift_matrix_create(grid, SCALIFT_DOUBLE, N, SIDES, 0, &B));
  check(scalift_random(1, A));
  check(scalift_random(2, X));
  check(scalift_gemm('N', 'N', 1, A, X, 0, B));

  int pivots[N], info, row, col;
  double error;
  check(scalift_gesv(A, pivots, B, &info));
  check(scalift_geadd('N', -1, X, 1, B));
  check(scalift_norm('M', B, &error));
  check(scalift_grid_info(grid, NULL, NULL, &row, &col));
  if (row == 0 && col == 0) printf("info %d, largest error %.1e\n", info, error);

  scalift_free(A.data);
  scalift_free(X.data);
  scalift_free(B.data);
  scalift_grid_free(grid);
  MPI_Finalize();
  return info == 0 && error < 1e-8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
