#include "algorithms/spectra/one_stage.h"

#include "algorithms/spectra/reduction.h"
#include "algorithms/spectra/tridiagonal.h"
#include "algorithms/steps/local.h"
#include "algorithms/steps/norm.h"
#include "algorithms/steps/slabs.h"
#include "runtime/clock.h"

enum { TO_TRIDIAGONAL, DIVIDE_AND_CONQUER, BACK_TO_DENSE };
const char *const sl_one_stage_names[] = {"to_tridiagonal", "divide_and_conquer", "back_to_dense",
                                          NULL};

/* The host waits for a stage only once it has submitted the next, so that the device never idles.
 */
static sl_view find_vectors(sl_job *job, const sl_merges *merges, const sl_blocked_q *Q,
                            sl_positions range, int64_t slabs, double time) {
  sl_axis rows = sl_working_axis(job, merges->record.order, SL_OVER_ROWS);
  sl_view Z = sl_adjoint(
      sl_take_matrix(job, Q->V.type, sl_working_axis(job, range.count, SL_OVER_COLS), rows));
  int64_t *wanted = sl_take_host(job, range.count, sizeof *wanted);
  for (int64_t i = 0; i < range.count && !sl_is_dry_run(job); i++) wanted[i] = range.first + i;
  sl_tridiagonal_vectors(job, merges, wanted, slabs, sl_adjoint(Z));
  sl_event descended = sl_record(job->device, SL_PANEL);
  sl_apply_blocked_q(job, Q, Z);
  time = sl_end_stage(job, DIVIDE_AND_CONQUER, time, descended);
  sl_end_stage(job, BACK_TO_DENSE, time, sl_record(job->device, SL_UPDATE));
  return Z;
}

sl_view sl_one_stage_eigen(sl_job *job, const sl_eigenproblem *problem) {
  sl_view A = problem->A;
  double scale = sl_unit_scale(A.type, problem->largest), time = sl_now();
  sl_local_scale(job, SL_PANEL, (sl_scalar){scale, 0}, A);
  sl_view T = sl_reduce_to_tridiagonal(job, A);
  sl_event reduced = sl_record(job->device, SL_PANEL);
  sl_blocked_q Q = {0};
  if (problem->wants_vectors) Q = sl_block_reflectors(job, A, sl_rows(T, 2, 1));
  sl_merges merges = sl_start_merges(job, sl_rows(T, 0, 2), problem->wants_vectors);
  sl_use_idle_time(job);
  time = sl_end_stage(job, TO_TRIDIAGONAL, time, reduced);
  sl_tridiagonal_values(job, &merges, scale, problem->values);
  time = sl_end_stage(job, DIVIDE_AND_CONQUER, time, (sl_event){0});
  sl_positions wanted = sl_wanted_vectors(problem);
  if (wanted.count > 0)
    return find_vectors(job, &merges, &Q, wanted, sl_max(problem->least_slabs, 1), time);
  sl_join(job, sl_mark_memory(job));
  return sl_cols(A, 0, 0);
}
