#include "algorithms/eigen.h"

#include <math.h>

#include "algorithms/local.h"
#include "algorithms/norm.h"
#include "algorithms/triangular.h"

/* Sorts values that are nearly in order, and notes where each was. Returns whether any moved. */
static bool sort(double *values, int64_t *origins, int64_t n) {
  bool moved = false;
  for (int64_t i = 0; i < n; i++) {
    double value = values[i];
    int64_t place = i;
    for (; place > 0 && values[place - 1] > value; place--) {
      values[place] = values[place - 1];
      origins[place] = origins[place - 1];
    }
    values[place] = value;
    origins[place] = i;
    moved |= place != i;
  }
  return moved;
}

static void reorder_columns(sl_job *job, const int64_t *origins, sl_buffer indices,
                            sl_buffer scratch, sl_view A) {
  sl_view reordered = sl_view_in(scratch, A, A.rows, A.cols);
  sl_write(job->device, SL_PANEL, indices.data, origins, indices.bytes);
  sl_submit(job->device, SL_PANEL,
            &(sl_task){.kernel = SL_GATHER_ROWS,
                       .a = sl_local(sl_transposed(A)),
                       .c = sl_local(reordered),
                       .indices = (int64_t *)indices.data});
  sl_local_copy(job, SL_PANEL, sl_transposed(reordered), A);
}

static void solve(sl_job *job, sl_view A, bool wants_vectors, double *values) {
  int64_t n = A.rows.extent;
  sl_type real = sl_real_type(A.type);
  sl_buffer found = sl_take(job, n * sl_size_of(real) + (int64_t)sizeof(int)),
            indices = sl_take(job, n * (int64_t)sizeof(int64_t));
  char *on_host = sl_take_host(job, found.bytes, 1);
  int64_t *origins = sl_take_host(job, n, sizeof *origins);
  sl_task task = {.kernel = SL_HEEV,
                  .c = sl_local(A),
                  .triangle = SL_LOWER,
                  .wants_vectors = wants_vectors,
                  .values = found.data,
                  .info = (int *)(found.data + n * sl_size_of(real))};
  task.work_bytes = sl_workspace(job->device, &task);
  sl_buffer work = sl_take(job, sl_max(task.work_bytes, wants_vectors ? sl_local_bytes(A) : 0));
  task.work = work.data;
  if (sl_is_rehearsal(job)) return;

  sl_submit(job->device, SL_PANEL, &task);
  sl_read(job, SL_PANEL, on_host, found.data, found.bytes);
  const char *fault = *(int *)(on_host + n * sl_size_of(real)) ? "it did not converge" : NULL;
  for (int64_t i = 0; i < n; i++) {
    values[i] = sl_element(real, on_host, i).re;
    if (!fault && !isfinite(values[i])) fault = "it gave a value that is not finite";
  }
  if (!sl_device_check(job->device, "eigensolver", fault)) return;
  /* Within a cluster, cuSOLVER's values can be out of order. */
  if (sort(values, origins, n) && wants_vectors) reorder_columns(job, origins, indices, work, A);
}

bool sl_eigen(sl_job *job, sl_view A, bool wants_vectors, double *values) {
  /* Nothing says what a vendor's iteration does with NaN, or near the ends of the exponent's range.
   */
  double largest = sl_norm(job, 'M', A);
  if (!isfinite(largest)) return false;
  double scale = sl_unit_scale(A.type, largest);
  sl_mark mark = sl_mark_memory(job);
  sl_local_scale(job, SL_PANEL, (sl_scalar){scale, 0}, A);
  solve(job, A, wants_vectors, values);
  for (int64_t i = 0; i < A.rows.extent && !sl_is_rehearsal(job); i++) values[i] /= scale;
  sl_join(job, mark);
  return true;
}

/* Twice the flops of LAPACK's blocked loop, but all of them in large products. */
void sl_to_standard_form(sl_job *job, int form, sl_view L, sl_view A) {
  const sl_view sides[] = {A, sl_adjoint(A)};
  for (int i = 0; i < 2; i++) {
    if (form == 1) { /* A = L^-1 A L^-H */
      sl_trsm(job, SL_LOWER, SL_NON_UNIT, SL_ONE, L, sides[i]);
    } else { /* A = L^H A L */
      sl_trmm(job, SL_UPPER, SL_NON_UNIT, SL_ONE, sl_adjoint(L), sides[i]);
    }
  }
  sl_local_make_diagonal_real(job, SL_UPDATE, A);
  sl_join(job, sl_mark_memory(job));
}

void sl_vectors_of_form(sl_job *job, int form, sl_view L, sl_view Z) {
  if (form == 3) { /* Z = L Z */
    sl_trmm(job, SL_LOWER, SL_NON_UNIT, SL_ONE, L, Z);
  } else { /* Z = L^-H Z */
    sl_trsm(job, SL_UPPER, SL_NON_UNIT, SL_ONE, sl_adjoint(L), Z);
  }
}
