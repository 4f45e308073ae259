/* Tasks on the BLAS and LAPACK that the program has loaded, or else those found at build time. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "backend/host/kernels.h"
#include "runtime/symbols.h"

static const char *const names[SL_KERNEL_COUNT][SL_TYPE_COUNT] = {
    [SL_GEMM] = {"sgemm_", "dgemm_", "cgemm_", "zgemm_"},
    [SL_HERK] = {"ssyrk_", "dsyrk_", "cherk_", "zherk_"},
    [SL_SYRK] = {"ssyrk_", "dsyrk_", "csyrk_", "zsyrk_"},
    [SL_SYR2K] = {"ssyr2k_", "dsyr2k_", "csyr2k_", "zsyr2k_"},
    [SL_HER2K] = {"ssyr2k_", "dsyr2k_", "cher2k_", "zher2k_"},
    [SL_TRMM] = {"strmm_", "dtrmm_", "ctrmm_", "ztrmm_"},
    [SL_TRSM] = {"strsm_", "dtrsm_", "ctrsm_", "ztrsm_"},
    [SL_GETRF] = {"sgetrf_", "dgetrf_", "cgetrf_", "zgetrf_"},
    [SL_POTRF] = {"spotrf_", "dpotrf_", "cpotrf_", "zpotrf_"},
    [SL_HEEV] = {"ssyevd_", "dsyevd_", "cheevd_", "zheevd_"},
};
static sl_function functions[SL_KERNEL_COUNT][SL_TYPE_COUNT];

static sl_function find(const char *name) {
  static const char *const built_with[] = {SL_LAPACK_FILES NULL};
  sl_function found = sl_find_function(name, NULL);
  for (const char *const *file = built_with; *file && !found; file++) {
    void *library = dlopen(*file, RTLD_LAZY | RTLD_LOCAL);
    if (library) found = sl_function_in(library, name);
  }
  return found;
}

const char *sl_host_find_blas(void) {
  static char cause[64];
  for (int kernel = 0; kernel < SL_KERNEL_COUNT; kernel++) {
    for (int type = 0; type < SL_TYPE_COUNT && names[kernel][type]; type++) {
      if ((functions[kernel][type] = find(names[kernel][type]))) continue;
      snprintf(cause, sizeof cause, "no BLAS or LAPACK with %s", names[kernel][type]);
      return cause;
    }
  }
  return NULL;
}

/* Fortran takes everything by reference, and then the length of each string. */
typedef const void *in;
#define INTEGER(value) (&(int){(int)(value)})
#define FUNCTION(task, ...) ((void (*)(__VA_ARGS__))functions[(task)->kernel][(task)->c.type])

static const char *op(sl_block block) {
  return !block.transposed ? "N" : block.conjugated ? "C" : "T";
}

static const char *uplo(const sl_task *task) { return task->triangle == SL_LOWER ? "L" : "U"; }

void sl_host_gemm(const sl_task *task) {
  sl_block a = task->a, b = task->b, c = task->c;
  sl_typed_scalar alpha = sl_typed(c.type, task->alpha), beta = sl_typed(c.type, task->beta);
  FUNCTION(task, in, in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t)
  (op(a), op(b), INTEGER(c.rows), INTEGER(c.cols), INTEGER(a.transposed ? a.rows : a.cols), &alpha,
   a.data, INTEGER(a.ld), b.data, INTEGER(b.ld), &beta, c.data, INTEGER(c.ld), 1, 1);
}

static sl_block sized(sl_block block, const void *data, int64_t rows, int64_t cols, int64_t ld) {
  block.data = (char *)data;
  block.rows = block.transposed ? cols : rows;
  block.cols = block.transposed ? rows : cols;
  block.ld = ld;
  return block;
}

void sl_host_gemm_batch(const sl_task *task) {
  for (int i = 0; i < task->batch.count; i++) {
    sl_batch_item item = task->batch.items[i];
    sl_task one = *task;
    one.kernel = SL_GEMM;
    one.band = SL_WHOLE;
    one.a = sized(task->a, item.a, item.m, item.k, item.lda);
    one.b = sized(task->b, item.b, item.k, item.n, item.ldb);
    one.c = sized(task->c, item.c, item.m, item.n, item.ldc);
    if (item.k == 0) one.alpha = SL_ZERO, one.a = one.c;
    if (item.m > 0 && item.n > 0) (item.k > 0 ? sl_host_gemm : sl_host_add)(&one);
  }
}

void sl_host_rank_k(const sl_task *task) {
  sl_block a = task->a, c = task->c;
  sl_typed_scalar alpha = sl_typed(c.type, task->alpha), beta = sl_typed(c.type, task->beta);
  FUNCTION(task, in, in, in, in, in, in, in, in, void *, in, size_t, size_t)
  (uplo(task), op(a), INTEGER(c.rows), INTEGER(a.transposed ? a.rows : a.cols), &alpha, a.data,
   INTEGER(a.ld), &beta, c.data, INTEGER(c.ld), 1, 1);
}

void sl_host_rank_2k(const sl_task *task) {
  sl_block a = task->a, b = task->b, c = task->c;
  sl_typed_scalar alpha = sl_typed(c.type, task->alpha), beta = sl_typed(c.type, task->beta);
  FUNCTION(task, in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t)
  (uplo(task), op(a), INTEGER(c.rows), INTEGER(a.transposed ? a.rows : a.cols), &alpha, a.data,
   INTEGER(a.ld), b.data, INTEGER(b.ld), &beta, c.data, INTEGER(c.ld), 1, 1);
}

void sl_host_triangular(const sl_task *task) {
  sl_block a = task->a, c = task->c;
  sl_typed_scalar alpha = sl_typed(c.type, task->alpha);
  FUNCTION(task, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t, size_t, size_t)
  (task->on_right ? "R" : "L", uplo(task), op(a), task->diagonal == SL_UNIT ? "U" : "N",
   INTEGER(c.rows), INTEGER(c.cols), &alpha, a.data, INTEGER(a.ld), c.data, INTEGER(c.ld), 1, 1, 1,
   1);
}

static sl_block part_of(sl_block block, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  return sized(block, block.data + (row + col * block.ld) * sl_size_of(block.type), rows, cols,
               block.ld);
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
} heev_workspace;

/* LAPACK's least sizes, and room for its blocked algorithms. */
static heev_workspace workspace_for_heev(const sl_task *task) {
  int64_t n = task->c.rows, squares = task->wants_vectors ? 2 * n * n : 0, blocks = 70 * n + 4200;
  if (!sl_is_complex(task->c.type)) return (heev_workspace){squares + blocks, 0, 5 * n + 3};
  return (heev_workspace){squares / 2 + blocks, squares + 5 * n + 1, 5 * n + 3};
}

void sl_host_heev(const sl_task *task) {
  sl_block c = task->c;
  heev_workspace sizes = workspace_for_heev(task);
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
  *bytes = task->kernel == SL_GETRF ? task->c.cols * (int64_t)sizeof(int) : 0;
  if (task->kernel != SL_HEEV) return NULL;
  heev_workspace sizes = workspace_for_heev(task);
  if (sl_max(sizes.elements, sizes.reals) > INT_MAX)
    return "the matrix is too large for LAPACK's integers";
  *bytes = sizes.elements * sl_size_of(task->c.type) +
           sizes.reals * sl_size_of(sl_real_type(task->c.type)) +
           sizes.integers * (int64_t)sizeof(int);
  return NULL;
}
