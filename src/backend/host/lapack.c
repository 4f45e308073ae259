/* Tasks on LAPACK. */
#include <limits.h>

#include "backend/host/fortran.h"

static sl_block part_of(sl_block block, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  block.data += (row + col * block.ld) * sl_size_of(block.type);
  block.rows = rows;
  block.cols = cols;
  return block;
}

/* LAPACK has none. Each step takes as many columns as it has done since the last larger step, which
 * is the recursive algorithm as a loop. */
static void lu_without_pivots(sl_block A) {
  for (int64_t done = 1; done < A.rows; done++) {
    int64_t width = done & -done, first = done - width, next = sl_min(width, A.rows - done);
    sl_block A11 = part_of(A, first, first, width, width),
             A12 = part_of(A, first, done, width, next), A21 = part_of(A, done, first, next, width);
    sl_host_triangular(&(sl_task){.kernel = SL_TRSM,
                                  .a = A11,
                                  .c = A12,
                                  .alpha = SL_ONE,
                                  .triangle = SL_LOWER,
                                  .diagonal = SL_UNIT});
    sl_host_triangular(&(sl_task){.kernel = SL_TRSM,
                                  .a = A11,
                                  .c = A21,
                                  .alpha = SL_ONE,
                                  .triangle = SL_UPPER,
                                  .on_right = true});
    sl_host_gemm(&(sl_task){.kernel = SL_GEMM,
                            .a = A21,
                            .b = A12,
                            .c = part_of(A, done, done, next, next),
                            .alpha = SL_MINUS_ONE,
                            .beta = SL_ONE});
  }
}

void sl_host_getrf(const sl_task *task) {
  sl_block c = task->c;
  if (!task->indices) {
    lu_without_pivots(c);
    return;
  }
  int *pivots = task->work;
  FUNCTION(task, in, in, void *, in, int *, int *)
  (INTEGER(c.rows), INTEGER(c.cols), c.data, INTEGER(c.ld), pivots, task->info);
  for (int64_t i = 0; i < sl_min(c.rows, c.cols); i++) task->indices[i] = pivots[i];
}

void sl_host_potrf(const sl_task *task) {
  sl_block c = task->c;
  FUNCTION(task, in, in, void *, in, int *, size_t)
  (uplo(task), INTEGER(c.rows), c.data, INTEGER(c.ld), task->info, 1);
}

typedef struct {
  int64_t elements, reals, integers;
} workspace;

/* LAPACK's least sizes, and room for its blocked algorithms. */
static workspace workspace_for(const sl_task *task) {
  int64_t n = task->c.cols, squares = task->wants_vectors ? 2 * n * n : 0, blocks = 70 * n + 4200;
  switch (task->kernel) {
    case SL_GETRF: return (workspace){.integers = n};
    case SL_GEQRF: return (workspace){.elements = 32 * n};
    case SL_GESVD: return (workspace){blocks, 5 * n, 0};
    case SL_HEEV:
      if (!sl_is_complex(task->c.type)) return (workspace){squares + blocks, 0, 5 * n + 3};
      return (workspace){squares / 2 + blocks, squares + 5 * n + 1, 5 * n + 3};
    default: return (workspace){0};
  }
}

void sl_host_geqrf(const sl_task *task) {
  sl_block c = task->c;
  FUNCTION(task, in, in, void *, in, void *, void *, in, int *)
  (INTEGER(c.rows), INTEGER(c.cols), c.data, INTEGER(c.ld), task->values, task->work,
   INTEGER(workspace_for(task).elements), task->info);
}

void sl_host_gesvd(const sl_task *task) {
  sl_block c = task->c;
  int64_t elements = workspace_for(task).elements;
  const char *job = task->wants_vectors ? "S" : "N";
#define PARAMETERS in, in, in, in, void *, in, void *, void *, in, void *, in, void *, in
#define ARGUMENTS                                                                                \
  job, job, INTEGER(c.rows), INTEGER(c.cols), c.data, INTEGER(c.ld), task->values, task->a.data, \
      INTEGER(task->a.ld), task->b.data, INTEGER(task->b.ld), task->work, INTEGER(elements)
  if (sl_is_complex(c.type)) {
    FUNCTION(task, PARAMETERS, void *, int *, size_t, size_t)
    (ARGUMENTS, (char *)task->work + elements * sl_size_of(c.type), task->info, 1, 1);
  } else {
    FUNCTION(task, PARAMETERS, int *, size_t, size_t)(ARGUMENTS, task->info, 1, 1);
  }
}

void sl_host_heev(const sl_task *task) {
  sl_block c = task->c;
  workspace sizes = workspace_for(task);
  const char *job = task->wants_vectors ? "V" : "N";
  char *reals = (char *)task->work + sizes.elements * sl_size_of(c.type);
  char *integers = reals + sizes.reals * sl_size_of(sl_real_type(c.type));
  if (sl_is_complex(c.type)) {
    FUNCTION(task, in, in, in, void *, in, void *, void *, in, void *, in, void *, in, int *,
             size_t, size_t)
    (job, uplo(task), INTEGER(c.rows), c.data, INTEGER(c.ld), task->values, task->work,
     INTEGER(sizes.elements), reals, INTEGER(sizes.reals), integers, INTEGER(sizes.integers),
     task->info, 1, 1);
  } else {
    FUNCTION(task, in, in, in, void *, in, void *, void *, in, void *, in, int *, size_t, size_t)
    (job, uplo(task), INTEGER(c.rows), c.data, INTEGER(c.ld), task->values, task->work,
     INTEGER(sizes.elements), integers, INTEGER(sizes.integers), task->info, 1, 1);
  }
}

const char *sl_host_workspace(const sl_task *task, int64_t *bytes) {
  workspace sizes = workspace_for(task);
  if (sl_max(sizes.elements, sizes.reals) > INT_MAX)
    return "the matrix is too large for LAPACK's integers";
  *bytes = sizes.elements * sl_size_of(task->c.type) +
           sizes.reals * sl_size_of(sl_real_type(task->c.type)) +
           sizes.integers * (int64_t)sizeof(int);
  return NULL;
}
