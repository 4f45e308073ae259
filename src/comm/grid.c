#include "comm/grid.h"

#include <stdio.h>
#include <stdlib.h>

#include "comm/team.h"
#include "runtime/clock.h"

void *sl_new_array(int64_t count, size_t size, sl_problem *problem) {
  void *array = calloc((size_t)sl_max(count, 1), size);
  if (!array) sl_fail(problem, SL_NO_MEMORY, "out of host memory");
  return array;
}

void sl_keep_moving(sl_grid *grid, double *idle_since) {
  sl_pause(idle_since, grid->background.run && grid->background.run(grid->background.data));
}

void sl_await_requests(sl_grid *grid, MPI_Request *requests, int count) {
  double idle_since = 0;
  for (int i = 0, done; i < count; i += done) {
    MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
    if (!done) sl_keep_moving(grid, &idle_since);
  }
}

void sl_maximum(sl_grid *grid, MPI_Comm comm, int64_t *values, int64_t count) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_INT64_T, MPI_MAX, comm, &request);
  sl_await_requests(grid, &request, 1);
}

bool sl_agree(sl_grid *grid, sl_problem *problem) {
  /* The weightiest reason, from the lowest rank that has it. */
  int64_t claim = (int64_t)problem->reason * grid->size + (grid->size - 1 - grid->rank);
  sl_maximum(grid, grid->comm, &claim, 1);
  if (claim < grid->size) return true;
  int speaker = grid->size - 1 - (int)(claim % grid->size);
  sl_problem spoken = *problem;
  MPI_Bcast(&spoken, sizeof spoken, MPI_BYTE, speaker, grid->comm);
  *problem = spoken;
  if (speaker == 0 || !spoken.text[0] || spoken.names_rank) return false;
  problem->reason = SL_NO_PROBLEM;
  sl_fail(problem, spoken.reason, "%s (on rank %d of the grid)", spoken.text, speaker);
  problem->names_rank = true;
  return false;
}

bool sl_agree_on(sl_grid *grid, uint64_t hash, const char *what, sl_problem *problem) {
  int64_t extremes[] = {(int64_t)(hash >> 1), -(int64_t)(hash >> 1)};
  sl_maximum(grid, grid->comm, extremes, 2);
  return sl_agree(grid, problem) &&
         (extremes[0] == -extremes[1] ||
          sl_fail(problem, SL_INVALID, "%s must be the same on all ranks", what));
}

static int write_report(MPI_Comm self, int key, void *value, void *extra) {
  (void)self, (void)key, (void)value, (void)extra;
  sl_write_report();
  return MPI_SUCCESS;
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF. */
void sl_report_at_finalize(void) {
  static int key = MPI_KEYVAL_INVALID;
  if (key != MPI_KEYVAL_INVALID) return;
  int world_rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  sl_prepare_report(world_rank);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, write_report, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

sl_grid *sl_grid_create(MPI_Comm comm, int rows, int cols, int row_major_rank,
                        sl_problem *problem) {
  sl_grid draft = {.rank = row_major_rank,
                   .size = rows * cols,
                   .shape = {rows, cols},
                   .place = {row_major_rank / cols, row_major_rank % cols}};
  MPI_Comm_split(comm, 0, row_major_rank, &draft.comm);
  MPI_Comm_set_errhandler(draft.comm, MPI_ERRORS_ARE_FATAL);
  int world_rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  sl_prepare_timeline(world_rank);
  if (draft.rank == 0) {
    draft.settings = sl_read_settings();
    sl_report_at_finalize();
  }
  MPI_Bcast(&draft.settings, sizeof draft.settings, MPI_BYTE, 0, draft.comm);
  sl_grid *grid = sl_new_array(1, sizeof *grid, problem);
  if (sl_agree(&draft, problem) && grid) {
    *grid = draft;
    return grid;
  }
  free(grid);
  MPI_Comm_free(&draft.comm);
  return NULL;
}

void sl_forget_teams(sl_grid *grid) {
  for (sl_team *team = grid->teams, *next; team; team = next) {
    next = team->next;
    sl_team_free(team);
  }
  free(grid->survey.node_of);
  free(grid->survey.leaders);
  grid->teams = NULL;
  grid->survey = (sl_survey){0};
}

void sl_grid_free(sl_grid *grid) {
  sl_forget_teams(grid);
  MPI_Comm_free(&grid->comm);
  free(grid);
}
