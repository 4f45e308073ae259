/* Copies between different grids, and arrays that are both source and target. */
#include <scalift.h>
#include <stdlib.h>
#include <string.h>

#include "scenario.h"

void Cpdgemr2d(int m, int n, const double *a, int ia, int ja, const int *desca, double *b, int ib,
               int jb, const int *descb, int context);
void Cpdtrmr2d(const char *uplo, const char *diag, int m, int n, const double *a, int ia, int ja,
               const int *desca, double *b, int ib, int jb, const int *descb, int context);

/* A rank outside a matrix's grid passes garbage, apart from the context. */
static void copy_from_c(problem *p, int context) {
  int descs[2][9];
  for (int i = 0; i < 2; i++) {
    const matrix *M = &p->operands[i];
    memcpy(descs[i], M->desc, sizeof descs[i]);
    if (M->grid->place[0] < 0) memset(descs[i], 0xee, sizeof descs[i]);
    descs[i][1] = M->grid->context;
  }
  const matrix *A = &p->operands[0], *B = &p->operands[1];
  const char *name = p->options[0] ? "Cpdtrmr2d" : "Cpdgemr2d";
  int64_t before = scalift_served_calls(name);
  if (p->options[0]) {
    Cpdtrmr2d(p->options, p->options + 1, p->m, p->n, (double *)A->data, A->i, A->j, descs[0],
              (double *)B->data, B->i, B->j, descs[1], context);
  } else {
    Cpdgemr2d(p->m, p->n, (double *)A->data, A->i, A->j, descs[0], (double *)B->data, B->i, B->j,
              descs[1], context);
  }
  EXPECT(scalift_served_calls(name) == before + 1);
}

static void check_copy(const client_grid *from, const client_grid *to, int context, int variant) {
  problem p = plain_problem(variant ? "trmr2d" : "gemr2d", 45, 4);
  p.m = variant % 2 ? 61 : 30;
  if (variant) memcpy(p.options, variant < 3 ? "UN" : "LU", 2);
  p.operands[0].layout.rows.before = 5;
  p.operands[1].layout = (layout){{7, 7, to->shape[0] - 1, 2, 1}, {3, 3, 0, 9, 0}, 2, false};
  p.target_grid = to;
  create_problem(&p, from);
  fill_problem(&p, context);
  char *before[MOST_OPERANDS] = {NULL};
  copy_arrays(&p, before);
  copy_from_c(&p, context);
  EXPECT(!check_alone(&p, before, &(double){0}));
  for (int i = 0; i < MOST_OPERANDS; i++) free(before[i]);
  destroy_problem(&p);
}

/* On six ranks. The grids overlap or are disjoint, and some pairs leave ranks out of both. */
SCENARIO(copies_go_between_any_two_grids) {
  client_grid all = open_grid(3, 2, 'C'), last_two = {.comm = all.comm};
  client_grid grids[] = {all, open_part_of(&all, 1, 1, 'R'), open_part_of(&all, 2, 2, 'P'),
                         open_part_of(&all, 1, 5, 'R'), last_two};
  Cblacs_get(-1, 0, &grids[4].context);
  Cblacs_gridmap(&grids[4].context, (int[]){5, 4}, 2, 2, 1);
  Cblacs_gridinfo(grids[4].context, &grids[4].shape[0], &grids[4].shape[1], &grids[4].place[0],
                  &grids[4].place[1]);
  grids[4].shape[0] = 2, grids[4].shape[1] = 1;
  for (int i = 0; i < 25 * 5; i++)
    check_copy(&grids[i % 5], &grids[i / 5 % 5], all.context, i / 25);
}

/* On two ranks, from the first to the second. */
SCENARIO(a_copy_passes_two_gigabytes) {
  client_grid all = open_grid(1, 2, 'R');
  int n = 16400, me = world_rank(), contexts[2];
  for (int rank = 0; rank < 2; rank++) {
    Cblacs_get(-1, 0, &contexts[rank]);
    Cblacs_gridmap(&contexts[rank], &rank, 1, 1, 1);
  }
  size_t count = (size_t)n * n, wrong = 0;
  double *mine = zeroed(count, sizeof *mine);
  for (size_t i = 0; i < count && me == 0; i += 509) mine[i] = (double)i;
  Cpdgemr2d(n, n, mine, 1, 1, (int[]){1, contexts[0], n, n, 1, 1, 0, 0, n}, mine, 1, 1,
            (int[]){1, contexts[1], n, n, 64, 64, 0, 0, n}, all.context);
  for (size_t i = 0; i < count; i++) wrong += mine[i] != (i % 509 ? 0 : (double)i);
  EXPECT(wrong == 0 && scalift_served_calls("Cpdgemr2d") == 1);
  free(mine);
}

SCENARIO(a_matrix_may_be_added_to_itself_but_not_to_its_transpose) {
  client_grid grid = open_grid(2, 2, 'R');
  for (const char *op = "NT"; *op; op++) {
    problem p = plain_problem("geadd", 30, 4);
    p.options[0] = *op;
    create_problem(&p, &grid);
    p.operands[0].seed = p.operands[1].seed;
    fill_problem(&p, grid.context);
    p.arrays[0] = p.operands[1].data;
    EXPECT(call_served(&p, grid.context) == (*op == 'N'));
    EXPECT(*op != 'N' || residual_of(&p) <= MOST_RESIDUAL);
    destroy_problem(&p);
  }
}
