#include "algorithms/spectra/eigensolver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/steps/permute.h"

void sl_require_finite_values(sl_job *job, double *values, int64_t count) {
  for (int64_t i = 0; i < count && !sl_is_dry_run(job); i++) {
    if (isfinite(values[i])) continue;
    sl_device_check(job->device, "eigensolver", "it gave a value that is not finite");
    values[i] = 0;
  }
}

sl_positions sl_wanted_vectors(const sl_eigenproblem *problem) {
  sl_positions all = {0, problem->A.rows.extent};
  sl_positions chosen = problem->choose ? problem->choose(problem->context) : all;
  return problem->wants_vectors ? chosen : (sl_positions){0};
}

static int by_key(const void *first, const void *second, void *keys) {
  int64_t i = *(const int64_t *)first, j = *(const int64_t *)second;
  double a = ((const double *)keys)[i], b = ((const double *)keys)[j];
  return a < b ? -1 : a > b ? 1 : (i > j) - (i < j);
}

void sl_order_by(const double *keys, int64_t count, int64_t *order) {
  bool is_sorted = true;
  for (int64_t i = 0; i < count; i++) order[i] = i;
  for (int64_t i = 1; i < count; i++) is_sorted &= keys[i - 1] <= keys[i];
  if (!is_sorted) qsort_r(order, (size_t)count, sizeof *order, by_key, (void *)keys);
}

static int by_falling_key(const void *first, const void *second, void *keys) {
  const double *of = keys;
  bool is_tie = of[*(const int64_t *)first] == of[*(const int64_t *)second];
  return is_tie ? by_key(first, second, keys) : -by_key(first, second, keys);
}

void sl_order_falling(const double *keys, int64_t count, int64_t *order) {
  for (int64_t i = 0; i < count; i++) order[i] = i;
  qsort_r(order, (size_t)count, sizeof *order, by_falling_key, (void *)keys);
}

void sl_reorder_eigenpairs(sl_job *job, const int64_t *order, int64_t count, double *values,
                           sl_view Z) {
  sl_mark mark = sl_mark_memory(job);
  double *before = sl_take_host(job, count, sizeof *before);
  if (!sl_is_dry_run(job)) {
    memcpy(before, values, (size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++) values[i] = before[order[i]];
  }
  sl_reorder_rows(job, order, sl_transposed(Z));
  sl_drop(job, mark);
}
