#include "api/place.h"

static bool is_used_in_place(const sl_call *call, int operand) {
  const sl_grid *grid = sl_grid_of(call);
  return grid->size == 1 && grid->survey.on_gpus &&
         call->operands[operand].gpu == call->job.device->ordinal;
}

sl_view sl_place(sl_call *call, int operand, char op, sl_direction rows_over, sl_band read) {
  sl_job *job = &call->job;
  sl_view given = call->operands[operand].view, *working = &call->working[operand];
  if (op != 'N') rows_over = sl_across(rows_over);
  sl_axis rows = sl_working_axis(job, given.rows.extent, rows_over);
  sl_axis cols = sl_working_axis(job, given.cols.extent, sl_across(rows_over));
  if (is_used_in_place(call, operand)) {
    *working = given;
    working->rows = rows;
    working->cols = cols;
    return sl_apply(op, *working);
  }
  *working = sl_take_matrix(job, given.type, rows, cols);
  if (!sl_is_rehearsal(job) && read.low <= read.high) {
    sl_transfer transfer = {.operand = operand, .working = *working, .band = read};
    call->last_fetch = sl_fetch(call->mover, &transfer, SL_ONE, SL_ZERO);
  }
  return sl_apply(op, *working);
}

void sl_await_operands(sl_call *call) {
  sl_job *job = &call->job;
  if (sl_is_rehearsal(job)) return;
  sl_event arrived = sl_arrival(call->mover, call->last_fetch);
  sl_wait(job->device, SL_PANEL, arrived);
  sl_wait(job->device, SL_UPDATE, arrived);
  /* A leader may block in a vendor call until the others' messages come. By then, none of them may
   * still need its data. */
  sl_team_maximum(job->team, &(int64_t){0}, 1);
  /* An output that is used in place changes from here on. */
  for (int i = 0; i < call->matrix_count; i++) {
    if (is_used_in_place(call, i)) call->committed = sl_ok(&job->device->problem);
  }
}

static bool commit(sl_call *call) {
  if (call->voted || call->committed) return call->committed;
  sl_job *job = &call->job;
  sl_team_await(job->team, sl_record(job->device, SL_UPDATE));
  int64_t failed = !sl_ok(&job->device->problem);
  sl_team_maximum(job->team, &failed, 1);
  call->voted = true;
  return call->committed = !failed;
}

static void store(sl_call *call, int operand, sl_band written, sl_view working) {
  if (sl_is_rehearsal(&call->job) || !commit(call) || is_used_in_place(call, operand)) return;
  sl_store(call->mover, &(sl_transfer){.operand = operand,
                                       .working = working,
                                       .band = written,
                                       .after = sl_record(call->job.device, SL_UPDATE)});
}

void sl_return(sl_call *call, int operand, sl_band written) {
  store(call, operand, written, call->working[operand]);
}

void sl_return_leading(sl_call *call, int operand, sl_band written, int64_t order) {
  store(call, operand, written, sl_part(call->working[operand], 0, 0, order, order));
}
