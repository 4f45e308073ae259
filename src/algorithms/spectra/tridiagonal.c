#include "algorithms/spectra/tridiagonal.h"

#include <string.h>

#include "algorithms/spectra/eigensolver.h"
#include "algorithms/steps/local.h"
#include "algorithms/steps/panels.h"

/* The vectors of merges up to this order are formed, since smaller products are slow. */
enum { LARGEST_LEAF = 128 };

static int64_t merges_in(int level) { return INT64_C(1) << level; }

static int64_t largest_merge_in(const sl_merges *merges, int level) {
  return sl_ceil_div(merges->record.order, merges_in(level));
}

/* The columns of X that belong to one merge. */
static sl_view cols_of_merge(sl_view X, int level, int64_t index) {
  int64_t n = X.cols.extent, start = sl_start_of_merge(n, level, index);
  return sl_cols(X, start, sl_start_of_merge(n, level, index + 1) - start);
}

/* ---- Down a level. Each row of X is a vector, in the basis of a level's own vectors ---- */

static void submit(sl_job *job, sl_task task) {
  sl_block output = sl_output_of(&task);
  if (output.rows > 0 && output.cols > 0) sl_submit(job->device, SL_PANEL, &task);
}

static void form_vectors(sl_job *job, sl_secular_vectors_task task) {
  submit(job, (sl_task){SL_SECULAR_VECTORS, .secular_vectors = task});
}

static void undo_deflation(sl_job *job, const sl_merges *merges, int level, sl_view from,
                           sl_view to) {
  sl_deflation_task task = {sl_local(from), sl_local(to), merges->record, level};
  submit(job, (sl_task){SL_UNDO_DEFLATION, .deflation = task});
}

/* Room for a level's vectors side by side. It has the height of the largest leaf, since a smaller
 * order can have taller leaves. */
static sl_view take_squares(sl_job *job, const sl_merges *merges, int level) {
  int64_t n = merges->record.order;
  sl_view room = sl_take_local(job, merges->type, sl_min(sl_min(LARGEST_LEAF, job->tile), n), n);
  return sl_rows(room, 0, largest_merge_in(merges, level));
}

/* Takes X to the basis of the next level. Y is room of X's size. */
static void descend_small_merges(sl_job *job, const sl_merges *merges, int level, sl_view X,
                                 sl_view Y) {
  sl_mark mark = sl_mark_memory(job);
  int64_t count = merges_in(level);
  sl_view U = take_squares(job, merges, level);
  sl_buffer items = sl_take(job, count * (int64_t)sizeof(sl_batch_item));
  sl_batch_item *listed = sl_take_host(job, count, sizeof *listed);
  for (int64_t i = 0; i < count && !sl_is_dry_run(job); i++) {
    sl_view product = cols_of_merge(Y, level, i);
    listed[i] = (sl_batch_item){.a = cols_of_merge(X, level, i).data,
                                .b = cols_of_merge(U, level, i).data,
                                .c = product.data,
                                .m = (int)product.rows.extent,
                                .n = (int)product.cols.extent,
                                .k = (int)product.cols.extent,
                                .lda = (int)X.ld,
                                .ldb = (int)U.ld,
                                .ldc = (int)Y.ld};
  }
  sl_write(job->device, SL_PANEL, items.data, listed, items.bytes);
  form_vectors(job, (sl_secular_vectors_task){sl_local(U), merges->record, .level = level});
  /* Y = X U, for each merge */
  sl_batch_task products = {.type = Y.type,
                            .alpha = SL_ONE,
                            .items = (const sl_batch_item *)items.data,
                            .count = (int)count,
                            .largest_m = Y.rows.extent,
                            .largest_n = U.rows.extent};
  submit(job, (sl_task){SL_GEMM_BATCH, .batch = products});
  undo_deflation(job, merges, level, Y, X);
  sl_drop(job, mark);
}

/* Takes X to the basis of the next level, with products only for the poles that deflation left.
 * Each merge's own vectors are formed `height` at a time. */
static void descend_large_merges(sl_job *job, const sl_merges *merges, int level, int64_t height,
                                 sl_view X, sl_view Y) {
  sl_mark mark = sl_mark_memory(job);
  int64_t largest = largest_merge_in(merges, level);
  sl_view room = sl_take_local(job, X.type, sl_min(height, largest), largest);
  for (int64_t i = 0; i < merges_in(level) && !sl_is_dry_run(job); i++) {
    sl_view from = cols_of_merge(X, level, i), to = cols_of_merge(Y, level, i);
    int64_t roots = to.cols.extent - merges->deflated[merges_in(level) + i];
    int start = sl_start_of_merge(X.cols.extent, level, i);
    for (int64_t k = 0; k < roots; k += height) {
      sl_view U = sl_part(room, 0, 0, sl_min(height, roots - k), roots);
      form_vectors(job, (sl_secular_vectors_task){sl_local(U), merges->record, level, start,
                                                  .first_vector = (int)k});
      sl_local_gemm(job, SL_PANEL, SL_ONE, sl_cols(from, k, U.rows.extent), U,
                    k > 0 ? SL_ONE : SL_ZERO, sl_cols(to, 0, roots));
    }
    sl_local_copy(job, SL_PANEL, sl_cols_from(from, roots), sl_cols_from(to, roots));
  }
  undo_deflation(job, merges, level, Y, X);
  sl_drop(job, mark);
}

static void form_leaves(sl_job *job, sl_merges *merges) {
  int level = 1;
  while (largest_merge_in(merges, level) > sl_min(LARGEST_LEAF, job->tile)) level++;
  sl_view leaves = take_squares(job, merges, level);
  sl_mark mark = sl_mark_memory(job);
  sl_view room = take_squares(job, merges, level);
  if (level < merges->record.levels) {
    form_vectors(job, (sl_secular_vectors_task){sl_local(room), merges->record, .level = level});
    undo_deflation(job, merges, level, room, leaves);
  } else { /* Each leaf is one element. */
    sl_local_fill(job, SL_PANEL, SL_WHOLE, SL_ONE, leaves);
  }
  for (int below = level + 1; below < merges->record.levels; below++)
    descend_small_merges(job, merges, below, leaves, room);
  sl_drop(job, mark);
  merges->leaf_level = level;
  merges->leaves = leaves;
}

/* ---- The stages ---- */

/* One leader goes up, so that all get the same bits whatever their GPUs are. Returns whether the
 * record has arrived everywhere. After a failure its indices could point anywhere. */
static bool share_record(sl_job *job, sl_view record) {
  if (sl_is_alone(job)) return true;
  sl_axis rows = sl_working_axis(job, 0, SL_OVER_ROWS),
          cols = sl_working_axis(job, 0, SL_OVER_COLS);
  if (rows.me == 0) sl_broadcast(job, SL_PANEL, record, cols, 0);
  sl_broadcast(job, SL_PANEL, record, rows, 0);
  sl_team_await(job->team, sl_record(job->device, SL_PANEL));
  int64_t has_failed = !sl_ok(&job->device->problem);
  sl_team_maximum(job->team, &has_failed, 1);
  return !has_failed || sl_is_dry_run(job);
}

sl_merges sl_start_merges(sl_job *job, sl_view T, bool wants_vectors) {
  int64_t n = T.cols.extent;
  sl_merges merges = {sl_real_type(T.type), .record = {.order = (int)n, sl_levels_of_merges(n)}};
  int64_t words = n + sl_merge_record_bytes(merges.record) / (int64_t)sizeof(double);
  sl_view results = sl_take_local(job, SL_DOUBLE, words, 1);
  merges.values = sl_rows(results, 0, n);
  merges.record.data = sl_rows_from(results, n).data;
  sl_mark mark = sl_mark_memory(job);
  if (sl_member(job) == 0) {
    sl_merge_task task = {sl_local(T), sl_local(merges.values), merges.record,
                          sl_take(job, n * SL_MERGE_WORK_PER_POLE).data};
    submit(job, (sl_task){SL_MERGE, .merge = task});
  }
  sl_drop(job, mark);
  merges.has_vectors = wants_vectors && share_record(job, sl_rows_from(results, n));
  if (merges.has_vectors) form_leaves(job, &merges);
  return merges;
}

void sl_tridiagonal_values(sl_job *job, sl_merges *merges, double scale, double *values) {
  int64_t n = merges->record.order;
  int64_t bytes =
      n * (int64_t)sizeof(double) + merges_in(merges->leaf_level) * (int64_t)sizeof(int);
  double *found = sl_take_host(job, bytes, 1);
  sl_read(job, SL_PANEL, found, merges->values.data, bytes);
  merges->deflated = (const int *)(found + n);
  /* The leaders choose their next steps by the values, so even one that has failed must get them.
   */
  if (sl_member(job) > 0 && !sl_is_dry_run(job)) memset(found, 0, (size_t)n * sizeof *found);
  sl_team_sum(job->team, found, n);
  sl_require_finite_values(job, found, n);
  for (int64_t i = 0; i < n && !sl_is_dry_run(job); i++) values[i] = found[i] / scale;
}

/* Y's rows become the vectors that `wanted` names on the device. X is room of Y's size. */
static void descend(sl_job *job, const sl_merges *merges, const int64_t *wanted, int64_t height,
                    sl_view X, sl_view Y) {
  form_vectors(job, (sl_secular_vectors_task){sl_local(Y), merges->record, .wanted = wanted});
  undo_deflation(job, merges, 0, Y, X);
  int last = merges->leaf_level;
  for (int level = 1; level < last; level++) descend_large_merges(job, merges, level, height, X, Y);
  for (int64_t i = 0; i < merges_in(last); i++) {
    sl_view leaf = cols_of_merge(merges->leaves, last, i);
    sl_local_gemm(job, SL_PANEL, SL_ONE, cols_of_merge(X, last, i),
                  sl_rows(leaf, 0, leaf.cols.extent), SL_ZERO, cols_of_merge(Y, last, i));
  }
}

/* A real matrix of Z's size, in Z's own memory. */
static sl_view real_room_in(sl_view Z) {
  sl_block room = sl_local(Z);
  room.type = sl_real_type(Z.type);
  room.ld *= sl_is_complex(Z.type) ? 2 : 1;
  return sl_view_of_block(room);
}

void sl_tridiagonal_vectors(sl_job *job, const sl_merges *merges, const int64_t *wanted,
                            int64_t slabs, sl_view Z_transposed) {
  if (!merges->has_vectors) return;
  sl_mark mark = sl_mark_memory(job);
  int64_t n = merges->record.order, count = Z_transposed.rows.extent;
  int64_t height = sl_ceil_div(count, slabs);
  sl_view room = sl_take_local(job, merges->type, height, n);
  sl_buffer listed = sl_take(job, count * (int64_t)sizeof *wanted);
  sl_write(job->device, SL_PANEL, listed.data, wanted, listed.bytes);
  for (int64_t row = 0; row < count; row += height) {
    sl_view Z = sl_rows(Z_transposed, row, sl_min(height, count - row));
    sl_view X = real_room_in(Z), Y = sl_rows(room, 0, Z.rows.extent);
    descend(job, merges, (const int64_t *)listed.data + row, sl_ceil_div(n, slabs * slabs), X, Y);
    submit(job, (sl_task){SL_CONVERT, .convert = {sl_local(Y), sl_local(Z)}});
  }
  sl_join(job, mark);
}
