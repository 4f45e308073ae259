/* Tasks on BLAS. */
#include "backend/host/fortran.h"

static const char *op(sl_block block) {
  return !block.transposed ? "N" : block.conjugated ? "C" : "T";
}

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
