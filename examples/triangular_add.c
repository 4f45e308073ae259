/* Adds the transpose of one submatrix to the upper triangle of another, and checks the gathered
 * result.
 *
 *   mpicc triangular_add.c $(pkg-config --cflags --libs scalift) && mpirun -np 4 ./a.out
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
  enum { N = 20, PART = 9, A_ROW = 3, A_COL = 6, C_ROW = 8, C_COL = 2 };
  MPI_Init(&argc, &argv);
  int rank, wrong = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  scalift_grid *grid;
  check(scalift_grid_create(MPI_COMM_WORLD, 0, 0, 'R', &grid));

  /* C's arrays are by rows, so element (i, j) is [j][i]. */
  static float whole[N][N], result[N][N];
  for (int i = 0; i < N * N; i++) whole[i / N][i % N] = (float)i;
  scalift_matrix A, C;
  check(scalift_matrix_create(grid, SCALIFT_FLOAT, N, N, 3, &A));
  check(scalift_matrix_create(grid, SCALIFT_FLOAT, N, N, 4, &C));
  check(scalift_scatter(0, whole, N, A));
  check(scalift_scatter(0, whole, N, C));

  check(scalift_tradd('U', 'T', 2, scalift_submatrix(A, A_ROW, A_COL, PART, PART), 1,
                      scalift_submatrix(C, C_ROW, C_COL, PART, PART)));
  check(scalift_gather(C, 0, result, N));

  for (int e = 0; e < N * N && rank == 0; e++) {
    int row = e % N, col = e / N, i = row + 1 - C_ROW, j = col + 1 - C_COL;
    float added = i >= 0 && i <= j && j < PART ? 2 * whole[A_COL - 1 + i][A_ROW - 1 + j] : 0;
    wrong += result[col][row] != whole[col][row] + added;
  }
  if (rank == 0) printf("%d wrong elements\n", wrong);

  scalift_free(A.data);
  scalift_free(C.data);
  scalift_grid_free(grid);
  MPI_Finalize();
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
