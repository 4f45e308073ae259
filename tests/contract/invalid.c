/* Scalift serves a call exactly when the reference accepts it. */
#include <stdlib.h>
#include <string.h>

#include "scenario.h"

#define EXPORTED __attribute__((visibility("default")))

/* The reference's error handlers, which would otherwise print or abort. */
static int complaint;

EXPORTED void pxerbla_(const int *context, const char *name, const int *position, size_t length) {
  (void)context, (void)name, (void)length;
  complaint = *position;
}

EXPORTED void PB_Cabort(int context, const char *name, int info) {
  (void)context, (void)name;
  complaint = -info;
}

EXPORTED void PB_Cwarn(int context, int line, const char *name, const char *format, ...) {
  (void)context, (void)line, (void)name, (void)format;
}

enum { ROOM = 64 * 64 };

/* Pivots that swap nothing, for whatever layout A now claims. */
static void set_pivots(problem *p) {
  const matrix *A = &p->operands[0];
  int block = A->desc[4] > 0 ? A->desc[4] : 1, procs = A->grid->shape[0];
  int turn = (A->grid->place[0] - A->desc[6] + 64 * procs) % procs;
  for (int i = 0; i < 64; i++) p->ipiv[i] = (i / block * procs + turn) * block + i % block + 1;
}

/* A's diagonal is 1, so that a driver gets as far as checking B. */
static void set_identity(problem *p) {
  const matrix *A = &p->operands[0];
  const int *blocks = &A->desc[4], *sources = &A->desc[6];
  for (int g = 0; g < 32 && blocks[0] > 0 && blocks[1] > 0 && A->desc[8] > 0; g++) {
    int local[2], mine = 0;
    for (int d = 0; d < 2; d++) {
      mine += (g / blocks[d] + sources[d] + 64) % A->grid->shape[d] == A->grid->place[d];
      local[d] = g / blocks[d] / A->grid->shape[d] * blocks[d] + g % blocks[d];
    }
    if (mine == 2) store(p->type, p->arrays[0], local[0] + (size_t)local[1] * A->desc[8], 1);
  }
}

typedef struct {
  int info, complaint;
  bool served;
} outcome;

static outcome attempt(problem *p, int context) {
  static double complex arrays[MOST_OPERANDS][ROOM];
  for (int i = 0; i < MOST_OPERANDS; i++) p->arrays[i] = memset(arrays[i], 0, sizeof arrays[i]);
  set_pivots(p);
  set_identity(p);
  complaint = p->info = 0;
  bool served = call_served(p, context);
  return (outcome){p->info < 0 ? p->info : 0, complaint, served};
}

static int rejected, accepted;

static void compare_outcomes(problem *p, const client_grid *grid, const char *what, int value) {
  outcome theirs = attempt(p, grid->reference_context), ours = attempt(p, grid->context);
  bool valid = grid_maximum(grid, theirs.complaint != 0) == 0;
  *(valid ? &accepted : &rejected) += 1;
  /* The reference's p?potri leaves most checks to p?trtri, which an empty call never reaches. */
  bool unchecked = p->n == 0 && strcmp(p->routine->name, "potri") == 0;
  if ((ours.served != valid && !unchecked) || ours.info != theirs.info ||
      ours.complaint != theirs.complaint) {
    die("%s with %s = %d: served %d, INFO %d and error %d, but the reference has %d and %d",
        p->routine->name, what, value, ours.served, ours.info, ours.complaint, theirs.info,
        theirs.complaint);
  }
}

static void vary(problem *p, const client_grid *grid, const char *what, int *argument, int least) {
  int kept = *argument, values[] = {-2, -1, 0, 1, 2, kept - 1, kept + 1, kept + 4, 30};
  for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
    if ((*argument = values[i]) >= least) compare_outcomes(p, grid, what, values[i]);
  }
  *argument = kept;
}

static void vary_matrix(problem *p, const client_grid *grid, int operand) {
  static const char *const entries[] = {"DTYPE", NULL, "M", "N", "MB", "NB", "RSRC", "CSRC"};
  matrix *M = &p->operands[operand];
  vary(p, grid, "I", &M->i, -2);
  vary(p, grid, "J", &M->j, -2);
  vary(p, grid, "LLD", &M->desc[8], -2);
  /* An LLD that is too small on some ranks only would send the others into PBLAS alone. */
  M->desc[8] = 32;
  for (int e = 0; e < 8; e++) {
    /* In these two, the reference divides by a block size that it has not checked, or has rejected.
     */
    bool divisor = (e == 4 && operand == 1 && strcmp(p->routine->name, "posv") == 0) ||
                   ((e == 4 || e == 5) && strcmp(p->routine->name, "potri") == 0);
    if (entries[e]) vary(p, grid, entries[e], &M->desc[e], divisor ? 1 : -2);
  }
}

static problem roomy_problem(const routine *r, const client_grid *grid, int n) {
  problem p = plain_problem(r->name, n, 4);
  for (int i = 0; i < MOST_OPERANDS; i++) {
    layout *l = &p.operands[i].layout;
    l->rows.before = l->cols.before = l->rows.after = l->cols.after = 4;
  }
  create_problem(&p, grid);
  free(p.ipiv);
  p.ipiv = zeroed(ROOM, sizeof *p.ipiv);
  return p;
}

SCENARIO(each_argument_is_judged_as_by_the_reference) {
  client_grid grid = open_grid(2, 2, 'R');
  FOR_EACH_ROUTINE (r) {
    if (takes(r, 'g')) continue; /* The reference exits. */
    for (int n = 0; n <= 8; n += 8) {
      problem p = roomy_problem(r, &grid, n);
      vary(&p, &grid, "M", &p.m, -2);
      vary(&p, &grid, "N", &p.n, -2);
      vary(&p, &grid, "K", &p.k, -2);
      for (int i = 0; i < operand_count(r); i++) vary_matrix(&p, &grid, i);
      for (int i = 0; i < 3 && takes(r, 'x'); i++)
        vary(&p, &grid, "a workspace's deficit", &p.work_deficits[i], 0);
      for (char *option = p.options; *option; option++) {
        char kept = *option;
        compare_outcomes(&p, &grid, "an option", *option = 'X');
        *option = kept;
      }
      destroy_problem(&p);
    }
  }
  EXPECT(rejected > 1000 && accepted > 1000);
}

/* Only the factorizations: PBLAS aborts the job from the one rank. */
SCENARIO(one_rank_alone_is_wrong) {
  client_grid grid = open_grid(2, 2, 'R');
  FOR_EACH_ROUTINE (r) {
    if (!takes(r, 'i')) continue;
    problem p = roomy_problem(r, &grid, 8);
    int *arguments[] = {&p.operands[0].desc[8], &p.n};
    for (int i = 0; i < 2; i++) {
      int before = rejected;
      *arguments[i] -= world_rank() == 2;
      compare_outcomes(&p, &grid, i ? "one N" : "one LLD", *arguments[i]);
      *arguments[i] += world_rank() == 2;
      EXPECT(rejected == before + 1);
    }
    destroy_problem(&p);
  }
}

SCENARIO(context_minus_one_is_forwarded) {
  client_grid grid = open_grid(2, 2, 'R');
  FOR_EACH_ROUTINE (r) {
    if (takes(r, 'g')) continue;
    problem p = roomy_problem(r, &grid, 8);
    outcome outside = attempt(&p, -1);
    EXPECT(!outside.served && outside.complaint > 100); /* An entry of a descriptor. */
    destroy_problem(&p);
  }
}
