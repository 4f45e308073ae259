/* A leader's working matrices: how the operands get there, and how the outputs return. */
#include "algorithms/steps/local.h"
#include "call/state.h"

_Static_assert(SL_MOST_FETCHES >= 8 * SL_MOST_SLABS, "the plan holds all slabs of all operands");

typedef struct {
  sl_call *call;
  bool is_needed[SL_MAX_OPERANDS], is_done[SL_MAX_OPERANDS];
  bool has_voted;
} placement;

/* Takes the op off a view of a working matrix, and makes it resident. */
static sl_view as_stored(sl_view A) {
  A = sl_resident_view(A.transposed ? sl_transposed(A) : A);
  A.conjugated = false;
  return A;
}

static bool is_empty(sl_view A) { return A.rows.extent == 0 || A.cols.extent == 0; }

/* Device arrays may go in rounds, which all ranks make at once. */
static bool can_overlap(const sl_call *call) {
  const sl_state *state = call->state;
  bool is_alone = sl_is_alone(&call->job);
  bool can = !call->attempt->owners && !state->vote.is_aliased;
  for (const sl_operand *A = call->operands; A < call->operands + call->operand_count; A++)
    can &= !A->is_in_place && (is_alone || A->declared->structure != SL_ALL_OF_HERMITIAN);
  return can;
}

static bool is_read_once(const sl_call *call, int operand) {
  return call->operands[operand].declared->access == SL_READ_ONCE && call->job.transfers.overlap;
}

static sl_view working_matrix(sl_call *call, int operand) {
  sl_job *job = &call->job;
  sl_operand *A = &call->operands[operand];
  if (sl_is_alone(job)) A->rows_over = SL_OVER_ROWS;
  sl_view working = call->state->arrays[operand].view;
  working.rows = sl_working_axis(job, working.rows.extent, sl_stored_rows_over(A));
  working.cols = sl_working_axis(job, working.cols.extent, sl_across(sl_stored_rows_over(A)));
  working.origin[0] = working.origin[1] = 0;
  if (!A->is_in_place) {
    bool has_room =
        sl_is_touched(A) && A->declared->access != SL_WRITE_ONLY && !is_read_once(call, operand);
    working = has_room ? sl_take_matrix(job, working.type, working.rows, working.cols)
                       : sl_matrix_at(NULL, working.type, working.rows, working.cols);
  }
  working.pending = (unsigned char)(operand + 1);
  return sl_apply(A->op, working);
}

static bool any_leader_has_failed(sl_job *job) {
  int64_t failed = !sl_ok(&job->device->problem);
  sl_team_maximum(job->team, &failed, 1);
  return failed;
}

static sl_ticket fetch_whole(sl_call *call, int operand) {
  const sl_operand *A = &call->operands[operand];
  sl_view whole = as_stored(call->views[operand]);
  sl_transfer transfer = sl_transfer_of(operand, whole, A->read, (sl_event){0});
  transfer.is_collective = true;
  sl_ticket ticket = sl_fetch(call->attempt->mover, &transfer);
  if (A->declared->structure != SL_ALL_OF_HERMITIAN || sl_is_alone(&call->job)) return ticket;
  transfer.working = sl_adjoint(whole);
  transfer.band = sl_band_of(call->uplo, SL_UNIT);
  return sl_fetch(call->attempt->mover, &transfer);
}

static void fetch_all(sl_call *call) {
  sl_job *job = &call->job;
  sl_ticket last = 0;
  bool changes_in_place = false;
  for (int i = 0; i < call->operand_count; i++) {
    const sl_operand *A = &call->operands[i];
    if (!A->is_in_place && !sl_is_empty_band(A->read) && !is_empty(call->views[i]))
      last = fetch_whole(call, i);
    changes_in_place |= A->is_in_place && A->declared->access == SL_READ_WRITE && sl_is_touched(A);
  }
  sl_event arrived = sl_arrival(call->attempt->mover, job->device, last);
  sl_wait(job->device, SL_PANEL, arrived);
  sl_wait(job->device, SL_UPDATE, arrived);
  bool has_failed = any_leader_has_failed(job);
  if (!changes_in_place) return;
  /* An output that is used in place changes from here on, on all leaders or on none. */
  if (!has_failed) sl_commit(call);
  job->device->is_dry_run = has_failed;
}

/* The first result commits the call, unless some leader has failed. */
static bool may_store(placement *p, sl_event first_result) {
  sl_call *call = p->call;
  if (sl_is_dry_run(&call->job)) return false;
  if (p->has_voted || call->attempt->is_committed) return call->attempt->is_committed;
  sl_verify_inputs(call);
  sl_back_up_outputs(call); /* The GPU is still at work. */
  sl_team_await(call->job.team, first_result);
  p->has_voted = true;
  if (!any_leader_has_failed(&call->job)) sl_commit(call);
  return call->attempt->is_committed;
}

static void store(placement *p, int operand, sl_view part, sl_scalar beta, sl_event final) {
  const sl_operand *A = &p->call->operands[operand];
  if (!may_store(p, final) || A->is_in_place) return;
  sl_transfer transfer = sl_transfer_of(operand, part, A->written, final);
  transfer.beta = beta;
  transfer.is_collective = true;
  sl_store(p->call->attempt->mover, &transfer);
}

static sl_view need(void *context, sl_view A) {
  placement *p = context;
  sl_call *call = p->call;
  int operand = A.pending - 1;
  p->is_needed[operand] = true;
  if (!call->job.transfers.overlap || sl_is_empty_band(call->operands[operand].read))
    return sl_resident_view(A);
  sl_view part = as_stored(A);
  if (is_read_once(call, operand)) part.ld = sl_matrix_at(NULL, A.type, part.rows, part.cols).ld;
  sl_view arrived = sl_prefetched(call->attempt->prefetch, operand, part);
  A.data = arrived.data;
  A.ld = arrived.ld;
  return sl_resident_view(A);
}

static void done(void *context, sl_view A, sl_scalar beta, sl_event final) {
  placement *p = context;
  sl_call *call = p->call;
  int operand = A.pending - 1;
  const sl_operand *of = &call->operands[operand];
  sl_view part = as_stored(A);
  p->is_done[operand] = true;
  if (is_empty(part)) return;
  if (is_read_once(call, operand)) sl_vacate(call->attempt->prefetch, operand, part, final);
  if (sl_is_empty_band(of->written)) return;
  store(p, operand, part, beta, final);
  if (part.rows.extent == of->matrix->rows.count && part.cols.extent == of->matrix->cols.count)
    sl_expect_returned(call, operand, part);
}

static void use_idle_time(void *context) { sl_verify_inputs(((placement *)context)->call); }

static void start_prefetch(sl_call *call) {
  sl_job *job = &call->job;
  sl_prefetch *plan = call->attempt->prefetch;
  for (int i = 0; i < call->operand_count; i++)
    plan->operands[i] = (sl_prefetched_operand){as_stored(call->views[i]), call->operands[i].read,
                                                is_read_once(call, i)};
  if (sl_is_dry_run(job)) {
    sl_start_listing(plan);
  } else {
    sl_start_prefetch(plan, call->attempt->mover, job->device, job->on_device.base);
  }
}

void sl_run_on_operands(sl_call *call) {
  sl_job *job = &call->job;
  placement p = {.call = call};
  job->transfers = (sl_transfers){&p, need, done, use_idle_time, can_overlap(call)};
  for (int i = 0; i < call->operand_count; i++) call->views[i] = working_matrix(call, i);
  if (job->transfers.overlap) {
    start_prefetch(call);
  } else {
    if (!sl_is_dry_run(job)) fetch_all(call);
    for (int i = 0; i < call->operand_count; i++)
      sl_note_placed(call, i, as_stored(call->views[i]));
    /* The run may change a device array in place. */
    if (call->state->vote.on_gpu_somewhere) sl_verify_inputs(call);
  }
  call->attempt->method->run(call);
  sl_verify_inputs(call);
  for (int i = 0; i < call->operand_count; i++) {
    if (p.is_needed[i] && !p.is_done[i] && !sl_is_empty_band(call->operands[i].written))
      sl_done(job, call->views[i]);
  }
  if (job->transfers.overlap && sl_is_dry_run(job))
    job->on_device.peak = sl_end_listing(call->attempt->prefetch, job->on_device.peak);
  job->transfers = (sl_transfers){0};
}

sl_view sl_need_operand(sl_call *call, int operand) {
  bool has_arrived = ((placement *)call->job.transfers.context)->is_needed[operand];
  sl_view A = sl_need(&call->job, call->views[operand]);
  if (call->job.transfers.overlap && !has_arrived) sl_note_placed(call, operand, as_stored(A));
  return A;
}

sl_view sl_need_copy(sl_call *call, int operand) {
  sl_view A = sl_need_operand(call, operand);
  if (call->operands[operand].is_in_place) A = sl_local_duplicate(&call->job, A);
  sl_join(&call->job, sl_mark_memory(&call->job));
  return A;
}

void sl_leave_operand(sl_call *call, int operand) {
  sl_done(&call->job, sl_cols(call->views[operand], 0, 0));
}

void sl_return_result(sl_call *call, int operand, sl_view result) {
  sl_job *job = &call->job;
  placement *p = job->transfers.context;
  const sl_operand *A = &call->operands[operand];
  p->is_done[operand] = true;
  result.origin[0] = result.origin[1] = 0;
  store(p, operand, result, SL_ZERO, sl_record(job->device, SL_UPDATE));
  if (A->is_in_place && call->attempt->is_committed) {
    sl_view target = as_stored(call->views[operand]);
    target = sl_part(target, 0, 0, result.rows.extent, result.cols.extent);
    sl_local_add_band(job, SL_UPDATE, A->written, SL_ONE, result, SL_ZERO, target);
  }
  sl_expect_returned(call, operand, result);
}

sl_ooc_part sl_ooc_operand(const sl_call *call, int operand) {
  const sl_operand *A = &call->operands[operand];
  bool is_lower = A->declared->structure == SL_LOWER_OF_SYMMETRIC;
  return sl_ooc_apply(
      A->op, (sl_ooc_part){.operand = operand,
                           .rows = A->matrix->rows.count,
                           .cols = A->matrix->cols.count,
                           .band = is_lower ? sl_band_of(call->uplo, SL_NON_UNIT) : SL_WHOLE,
                           .hermitian = is_lower && call->symmetry == SL_HERMITIAN});
}
