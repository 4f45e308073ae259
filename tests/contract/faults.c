/* These run on the core and the GPU in tests/mock, and fail each of their steps in turn. */
#include <stdlib.h>
#include <string.h>

#include "dense.h"
#include "victims.h"

static void sweep_symbol(int victim) {
  int failures = 0;
  /* What a process sets up only once drops out of the count, so each number is tried twice. */
  for (int attempt = 0;; attempt++) {
    client_grid grid = open_grid(2, 2, 'R');
    problem p = filled_problem(plain_problem("gesv", 20, 4), &grid);
    faults()->seconds_skipped += 3600; /* Past the pause after a failed set-up. */
    arm(COMPUTE, victim, 1 + attempt / 2);
    bool served = call_served(&p, grid.context), struck = disarm(&grid, victim);
    EXPECT(served || struck);
    EXPECT(grid_maximum(&grid, served) == served);
    EXPECT(residual_of(&p) <= MOST_RESIDUAL);
    destroy_problem(&p);
    close_grid(&grid);
    if (!struck) break;
    failures += !served;
  }
  EXPECT(failures >= 20);
}

SCENARIO(a_fault_before_the_commit_forwards_all_ranks) {
  for (int victim = EVERYONE; victim < world_size(); victim++) sweep_symbol(victim);
}

/* A new grid for each call, so that its set-up is swept too. */
static scalift_status call_on_new_grid(problem *p, const client_grid *blacs) {
  scalift_grid *grid;
  scalift_status status =
      scalift_grid_create(MPI_COMM_WORLD, blacs->shape[0], blacs->shape[1], 'R', &grid);
  if (status != SCALIFT_OK) return status;
  status = call_api(p->routine->name, grid, p);
  scalift_grid_free(grid);
  return status;
}

static void expect_arrays_to_match(scalift_status status, const problem *p, char *const before[]) {
  if (status == SCALIFT_OK) {
    const char *fault = check_alone(p, before, &(double){0});
    if (fault) die("scalift_%s: %s", p->routine->name, fault);
    return;
  }
  for (int i = 0; i < operand_count(p->routine); i++) {
    const matrix *M = &p->operands[i];
    EXPECT((M->written && status == SCALIFT_OUTPUT_LOST) ||
           !memcmp(M->data, before[i], bytes_of(M)));
  }
}

/* Returns whether the fault struck, and counts the status. */
static bool try_api(const setting *s, const char *routine, int victim, int step, int statuses[]) {
  problem p = filled_problem(plain_problem(routine, 20, 4), s->blacs);
  char *before[MOST_OPERANDS] = {NULL};
  copy_arrays(&p, before);
  lend_operands(s, &p);
  arm(ANYTHING, victim, step);
  scalift_status status = call_on_new_grid(&p, s->blacs);
  bool struck = step > 0 && disarm(s->blacs, victim);
  take_back_operands(s, &p);
  EXPECT(grid_maximum(s->blacs, status) == status);
  EXPECT(status == SCALIFT_OK || struck);
  expect_arrays_to_match(status, &p, before);
  statuses[status]++;
  for (int i = 0; i < MOST_OPERANDS; i++) free(before[i]);
  destroy_problem(&p);
  return struck;
}

static bool is_mover(const char *name) {
  const routine *r = movers;
  while (r->name && strcmp(r->name, name) != 0) r++;
  return r->name;
}

static void sweep_api(const setting *s, const char *routine, int victim) {
  int statuses[STATUS_COUNT] = {0};
  try_api(s, routine, victim, 0, statuses);
  mock_faults at_rest = *faults();
  for (int step = 1; try_api(s, routine, victim, step, statuses); step++)
    EXPECT(faults()->live_allocations == at_rest.live_allocations);
  EXPECT(faults()->live_blocks == at_rest.live_blocks);
  EXPECT(statuses[SCALIFT_OUT_OF_MEMORY] > 0 && statuses[SCALIFT_INVALID_ARGUMENT] == 0);
  bool victim_drives_a_gpu = victim <= 0 && (s->on_device || !is_mover(routine));
  if (victim_drives_a_gpu && statuses[SCALIFT_OUTPUT_LOST] == 0)
    die("no fault of victim %d struck scalift_%s after its commit", victim, routine);
}

/* A NULL routine stands for all. */
static void sweep_victims(const char *name, bool on_device) {
  client_grid blacs = open_grid(1, world_size(), 'R');
  setting s = {.blacs = &blacs, .on_device = on_device};
  OK(scalift_grid_create(MPI_COMM_WORLD, 1, 0, 'R', &s.grid));
  FOR_EACH_ROUTINE (r) {
    /* The routines for complex types alone take the steps of their real twins. */
    if (name ? strcmp(name, r->name) != 0 : !has_type(r, 'd')) continue;
    for (int victim = world_size() > 1 ? EVERYONE : 0; victim < world_size(); victim++)
      sweep_api(&s, r->name, victim);
  }
  scalift_grid_free(s.grid);
  close_grid(&blacs);
}

SCENARIO(faults_in_gemm) { sweep_victims("gemm", false); }
SCENARIO(faults_in_trsm) { sweep_victims("trsm", false); }
SCENARIO(faults_in_gesv) { sweep_victims("gesv", false); }
SCENARIO(faults_in_posv) { sweep_victims("posv", false); }
SCENARIO(faults_in_sygvx) { sweep_victims("sygvx", false); }
SCENARIO(faults_in_every_routine) { sweep_victims(NULL, false); }
SCENARIO(faults_in_gesv_with_device_arrays) { sweep_victims("gesv", true); }
SCENARIO(faults_with_device_arrays) { sweep_victims(NULL, true); }

SCENARIO(a_failed_set_up_is_left_alone_for_a_while) {
  setenv("MOCK_CLOSED", "1", 1);
  problem p = plain_problem("gemm", 20, 4);
  for (int call = 0; call < 12; call++) {
    client_grid grid = open_grid(1, world_size(), 'R');
    if (call == 10) unsetenv("MOCK_CLOSED");
    if (call == 11) faults()->seconds_skipped += 3600;
    expect_right(&p, &grid, call == 11 ? SERVED : FORWARDED);
    close_grid(&grid);
  }
}
