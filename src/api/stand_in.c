#include "api/stand_in.h"

#include "api/accounts.h"

static int free_grid(MPI_Comm comm, int key, void *grid, void *extra) {
  (void)comm, (void)key, (void)extra;
  sl_grid_free(grid);
  return MPI_SUCCESS;
}

/* BLACS reuses context numbers, so the grid hangs on the communicator and goes when that goes. */
static sl_grid *grid_of(MPI_Comm comm, const int shape[2], const int place[2], sl_tally *tally) {
  static int key = MPI_KEYVAL_INVALID;
  if (key == MPI_KEYVAL_INVALID)
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_grid, &key, NULL);
  sl_grid *grid;
  int found, size;
  MPI_Comm_get_attr(comm, key, &grid, &found);
  if (found) return grid;
  sl_problem problem = {0};
  MPI_Comm_size(comm, &size);
  if (size != shape[0] * shape[1]) {
    sl_fail(&problem, SL_INVALID, "BLACS gave a communicator that is not the grid's");
  } else if ((grid = sl_grid_create(comm, shape[0], shape[1], place[0] * shape[1] + place[1],
                                    &problem))) {
    grid->stands_in = true;
    MPI_Comm_set_attr(comm, key, grid);
    return grid;
  }
  sl_count_forwarded(tally, &problem);
  return NULL;
}

scalift_grid *scalift_private_offer(MPI_Comm comm, const int shape[2], const int place[2],
                                    sl_tally *tally) {
  sl_grid *grid = grid_of(comm, shape, place, tally);
  if (!grid) return NULL;
  grid->offer.tally = tally;
  grid->offer.objection = SL_NO_PROBLEM;
  return grid;
}

sl_tally *scalift_private_tally(const char *routine) { return sl_tally_of(routine); }

void scalift_private_forwarded(sl_tally *tally, double start) {
  sl_account_forwarded(tally, start);
}

const char *scalift_private_broken_rule(const scalift_matrix *A) { return sl_broken_rule(A); }

scalift_status scalift_private_refuse(const char *function, const char *rule) {
  return sl_refuse(function, rule);
}

void scalift_private_want_report(void) {
  int world_rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  if (world_rank == 0) sl_report_at_finalize();
}
