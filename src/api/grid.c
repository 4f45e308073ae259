#include "comm/grid.h"

#include "api/call.h"

static bool fill_shape(int size, int shape[2], sl_problem *problem) {
  if (shape[0] == 0 && shape[1] == 0) {
    for (int rows = 1; rows * rows <= size; rows++) shape[0] = size % rows == 0 ? rows : shape[0];
  }
  int given[] = {shape[0], shape[1]};
  for (int i = 0; i < 2; i++) {
    if (shape[i] == 0 && shape[1 - i] > 0) shape[i] = size / shape[1 - i];
  }
  if (shape[0] > 0 && shape[1] > 0 && (int64_t)shape[0] * shape[1] == size) return true;
  return sl_fail(problem, SL_INVALID, "rows = %d and cols = %d must make a grid of the %d ranks",
                 given[0], given[1], size);
}

/* All ranks take part whatever their arguments are, so that one rank's mistake hangs no one. */
static bool agree_on_shape(MPI_Comm comm, int shape[2], bool by_cols, sl_problem *problem) {
  sl_grid line = {0};
  MPI_Comm_dup(comm, &line.comm);
  MPI_Comm_rank(comm, &line.rank);
  MPI_Comm_size(comm, &line.size);
  int64_t choice = fill_shape(line.size, shape, problem) ? INT64_C(2) * shape[0] + by_cols : 0;
  int64_t extremes[] = {choice, -choice};
  sl_maximum(&line, line.comm, extremes, 2);
  if (sl_agree(&line, problem) && extremes[0] != -extremes[1]) {
    sl_fail(problem, SL_INVALID, "rows, cols and order must be the same on all ranks");
  }
  MPI_Comm_free(&line.comm);
  return sl_ok(problem);
}

scalift_status scalift_grid_create(MPI_Comm comm, int rows, int cols, char order,
                                   scalift_grid **grid) {
  sl_problem problem = {0};
  int shape[] = {rows, cols}, rank;
  bool by_cols = order == 'C' || order == 'c';
  if (grid) *grid = NULL;
  if (comm == MPI_COMM_NULL) sl_fail(&problem, SL_INVALID, "comm must not be MPI_COMM_NULL");
  if (!grid) sl_fail(&problem, SL_INVALID, "grid must not be NULL");
  if (!by_cols && order != 'R' && order != 'r')
    sl_fail(&problem, SL_INVALID, "order must be R or C");
  if (comm != MPI_COMM_NULL && agree_on_shape(comm, shape, by_cols, &problem) && grid) {
    MPI_Comm_rank(comm, &rank);
    if (by_cols) rank = rank % shape[0] * shape[1] + rank / shape[0];
    *grid = sl_grid_create(comm, shape[0], shape[1], rank, &problem);
  }
  return sl_status_of(__func__, &problem);
}

void scalift_grid_free(scalift_grid *grid) {
  if (grid) sl_grid_free(grid);
}
