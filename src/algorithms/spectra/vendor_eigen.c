#include "algorithms/spectra/vendor_eigen.h"

#include "algorithms/steps/local.h"
#include "algorithms/steps/norm.h"

enum { STRIPS = 8 };

/* Moves A's columns end to end, as SL_HEEV needs them. Each strip lands before the next one's
 * start. */
static sl_view close_up_columns(sl_job *job, sl_view A) {
  sl_mark mark = sl_mark_memory(job);
  int64_t n = A.cols.extent, width = sl_ceil_div(n, STRIPS);
  sl_view closed = A, scratch = sl_take_local(job, A.type, n, width);
  closed.ld = n;
  for (int64_t j = 0; j < n && A.ld != n; j += width) {
    int64_t cols = sl_min(width, n - j);
    sl_local_copy(job, SL_PANEL, sl_cols(A, j, cols), sl_cols(scratch, 0, cols));
    sl_local_copy(job, SL_PANEL, sl_cols(scratch, 0, cols), sl_cols(closed, j, cols));
  }
  sl_drop(job, mark);
  return closed;
}

/* Where the squares of a column underflow, cuSOLVER gives NaN, or vectors that are not orthogonal.
 * Clearing the tiny elements is no cure, since the reduction makes new ones. Noise far below
 * epsilon is. */
static void lift_tiny_elements(sl_job *job, sl_view A) {
  sl_mark mark = sl_mark_memory(job);
  int64_t n = A.cols.extent, width = sl_ceil_div(n, STRIPS);
  sl_scalar size = {sl_is_single(A.type) ? 0x1p-36 : 0x1p-70, 0};
  sl_view scratch = sl_take_local(job, A.type, n, width);
  for (int64_t j = 0; j < n; j += width) {
    sl_view noise = sl_cols(scratch, 0, sl_min(width, n - j));
    sl_local_random(job, SL_PANEL, (uint64_t)j, noise);
    sl_local_add(job, SL_PANEL, size, noise, SL_ONE, sl_cols(A, j, noise.cols.extent));
  }
  sl_local_make_diagonal_real(job, SL_PANEL, A);
  sl_drop(job, mark);
}

static void diagonalize(sl_job *job, sl_view A, bool wants_vectors, double *values) {
  sl_mark mark = sl_mark_memory(job);
  sl_spectrum_task task = {.A = sl_local(A), .triangle = SL_LOWER, .wants_vectors = wants_vectors};
  const char *fault = sl_local_spectrum(job, SL_HEEV, task, values) ? NULL : "it did not converge";
  sl_device_check(job->device, "eigensolver", fault);
  sl_require_finite_values(job, values, A.rows.extent);
  sl_join(job, mark);
}

/* Within a cluster, even cuSOLVER's values can be out of order. */
static void sort_eigenpairs(sl_job *job, int64_t n, double *values, sl_view Z) {
  sl_mark mark = sl_mark_memory(job);
  int64_t *order = sl_take_host(job, n, sizeof *order);
  if (!sl_is_dry_run(job)) sl_order_by(values, n, order);
  sl_reorder_eigenpairs(job, order, n, values, Z);
  sl_drop(job, mark);
}

sl_view sl_vendor_eigen(sl_job *job, const sl_eigenproblem *problem) {
  int64_t n = problem->A.rows.extent;
  double *values = problem->values;
  /* Nothing says what a vendor's iteration does with extreme exponents. */
  double scale = sl_unit_scale(problem->A.type, problem->largest);
  sl_view A = close_up_columns(job, problem->A);
  sl_local_scale(job, SL_PANEL, (sl_scalar){scale, 0}, A);
  if (problem->largest > 0 || sl_is_dry_run(job)) lift_tiny_elements(job, A);
  diagonalize(job, A, problem->wants_vectors, values);
  sort_eigenpairs(job, n, values, sl_cols(A, 0, problem->wants_vectors ? n : 0));
  for (int64_t i = 0; i < n && !sl_is_dry_run(job); i++) values[i] /= scale;
  sl_positions wanted = sl_wanted_vectors(problem);
  sl_view Z = sl_cols(A, wanted.first, wanted.count);
  /* The columns that were moved overlap the rest of the caller's matrix. */
  if (problem->A.ld != n || sl_is_dry_run(job)) Z = sl_local_duplicate(job, Z);
  sl_join(job, sl_mark_memory(job));
  return Z;
}
