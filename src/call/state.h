/* What only this folder knows of a call, and the stages of its life, in order. */
#pragma once

#include "call/execute.h"

/* What the first vote tells every rank. */
typedef struct {
  bool is_taken;
  bool on_gpu_somewhere;
  bool is_aliased; /* An output overlaps an input, so all is fetched before anything is stored. */
  bool is_misaligned; /* A device array is aligned to less than an element, which cuBLAS needs. */
  bool has_memory_limit;
  bool is_starting;    /* A GPU, in the background. */
  int64_t paused_from; /* The fewest GPUs whose set-up has failed lately. */
  double factors[2];   /* For the forecasts: see route/calibration.h. */
  double time;
} sl_vote;

typedef struct sl_state {
  const sl_policy *policy;
  sl_grid *grid; /* The ranks that vote and serve: the call's, or this rank alone. */
  int *info;
  uint64_t hash;                    /* Of the arguments that must be equal on all ranks. */
  sl_array arrays[SL_MAX_OPERANDS]; /* The operands as the caller has them, once checked. */
  sl_vote vote;
  bool is_unforwardable; /* Another library would read a GPU's memory. */
  bool holds_resources;
  bool is_spread; /* Each GPU works alone, spares included. */
  bool is_committed;
  sl_team *owners; /* All ranks, if each leads the GPU that has its arrays. */
  sl_mover *mover;
  struct sl_prefetch *prefetch;
  char *backup; /* Of the output, with its columns end to end. */
  struct {
    int count;
    int64_t longest, entries;
  } checks; /* See sl_reserve_checks. */
  struct sl_verification *verification;
  sl_usage usage;
} sl_state;

static inline bool sl_is_sum(const sl_call *call) {
  return call->operation->venue == SL_BY_THE_MOVER;
}
static inline bool sl_is_local(const sl_call *call) { return call->state->grid != call->grid; }
static inline bool sl_is_reproducible(const sl_call *call) {
  return call->state->policy->is_reproducible;
}
static inline bool sl_is_small_call(const sl_call *call) {
  return call->does_nothing ||
         (sl_is_reproducible(call) ? sl_offload_margin(&call->cost, call->type) < 1
                                   : sl_is_small(call->grid, &call->cost, call->type));
}
/* Whether it is served only if that gains. */
static inline bool sl_is_optional(const sl_call *call) {
  return call->state->policy->may_decline && call->grid->settings.offload == SL_OFFLOAD_AUTO;
}
/* Whether the calibrated forecast decides that, which follows the clock. */
static inline bool sl_goes_by_forecast(const sl_call *call) {
  return sl_is_optional(call) && !sl_is_reproducible(call);
}
static inline bool sl_is_touched(const sl_operand *A) {
  return !sl_is_empty_band(A->read) || !sl_is_empty_band(A->written);
}
/* The team's direction for the rows of the operand itself. */
static inline sl_direction sl_stored_rows_over(const sl_operand *A) {
  return A->op == 'N' ? A->rows_over : sl_across(A->rows_over);
}
/* For a checked operand. */
static inline bool sl_holds_part_of(const sl_call *call, int operand) {
  return sl_matrix(call, operand)->grid && sl_local_bytes(call->state->arrays[operand].view) > 0;
}
/* Gives the call that reason, unless it has a problem already. Returns false. */
static inline bool sl_decline(sl_call *call, sl_reason reason) {
  if (sl_ok(&call->problem)) call->problem.reason = reason;
  return false;
}

/* ---- describe.c and alias.c. Not collective ---- */

/* Fills the call anew from its operation, arguments and policy. */
void sl_describe(sl_call *call);
/* The rules that all matrices share. For valid ones, fills the state's arrays. */
void sl_check_matrices(sl_call *call);
/* For checked matrices. Returns whether an output overlaps an input in a way that is allowed. */
bool sl_check_aliases(sl_call *call);
int64_t sl_arguments_hash(const sl_call *call);
int64_t sl_longest_side(const sl_call *call);

/* ---- screen.c ---- */

/* For a call that may be declined. Returns whether it goes on to a vote, and connects its grid if
 * that needs it. If no rank needs another for the call, it gets `solo` as its state's grid. */
bool sl_screen(sl_call *call, sl_grid *solo);
/* For a call that is declined without a vote. Notes whether it has a device array. */
void sl_look_for_device_arrays(sl_call *call);

/* ---- vote.c and team.c. Collective ---- */

/* The first vote. Returns whether the call is valid everywhere, has something to do, and is worth a
 * look at the GPUs. It then holds the process's resources. */
bool sl_accept(sl_call *call);
/* The team for an accepted call, with its shape and tile in the call's job. Or NULL. */
sl_team *sl_choose_team(sl_call *call);
/* Not collective. */
int64_t sl_tile_on(const sl_call *call, const sl_strategy *strategy);
/* Whether every rank leads the GPU with the operands that it holds. The topology must be known. */
bool sl_leads_own_arrays(const sl_call *call);
/* Not collective. By the calibrated forecasts, what that strategy gains over the other library. */
double sl_seconds_gained(const sl_call *call, const sl_strategy *strategy);
/* Not collective. Pauses the set-up of that many GPUs, for a cause that the ranks agree on. */
void sl_back_off(const sl_call *call, int gpus, const sl_problem *cause);
extern const sl_problem sl_device_arrays_need_always;

/* ---- memory.c ---- */

/* Makes the dry run on whole operands, and allocates what it took. */
void sl_reserve_memory(sl_call *call);
/* Collective, once each rank has tried to make its mover. The second vote: whether every rank has
 * all that the call will need. Leaders that must work out of core then have an `ooc`. */
bool sl_reserve_on_team(sl_call *call);
/* Collective over the team. Runs the call in that memory, and times it. */
void sl_lead(sl_call *call);
/* The most that any of this rank's GPUs took. */
int64_t sl_peak_bytes(sl_call *call);
void sl_release_memory(sl_call *call);

/* ---- footprint.c. Not collective ---- */

/* For a call on a team that was declined before its run. 0 if it is invalid on this rank. */
int64_t sl_footprint_of(const sl_call *declined);

/* ---- backup.c. For a reproducible call, whose output is its last operand ---- */

/* The second copies what the call reads and then overwrites, into the room that the first takes. */
void sl_prepare_backup(sl_call *call);
void sl_back_up_output(const sl_call *call);
/* After a failure, puts that back, so that the call can still be forwarded. */
void sl_end_backup(sl_call *call);

/* ---- place.c. Collective over the team ---- */

/* Places the operands, runs the operation, and starts to return its outputs. */
void sl_run_on_operands(sl_call *call);

/* ---- serve.c and sum.c. Collective ---- */

/* These take an accepted call to its end. */
void sl_serve_on_team(sl_call *call);
void sl_serve_on_every_rank(sl_call *call);
/* This one takes the first vote too. */
void sl_serve_sum(sl_call *call);
/* Their last steps. The first counts the mover's bytes, once all transfers have ended. */
void sl_close_mover(sl_call *call, const sl_team *team);
void sl_release_call(sl_call *call);

/* ---- verify.c ---- */

/* Not collective. Gives the call a verification, if the settings want one. */
void sl_prepare_verification(sl_call *call);
/* Collective, before anything is written and after everything is. A wrong result becomes the call's
 * problem. The second is due whatever became of the call, once all ranks have agreed on that. */
void sl_begin_verification(sl_call *call);
void sl_end_verification(sl_call *call);
/* Collective over the team, for an operation that verifies its steps. They note an operand that has
 * arrived, and what the caller's must come to hold. */
void sl_note_placed(sl_call *call, int operand, sl_view working);
void sl_expect_returned(sl_call *call, int operand, sl_view result);
/* Collective the first time after sl_begin_verification, and otherwise nothing. Compares what has
 * arrived with the caller's arrays, which must be unchanged. A difference is the device's failure.
 */
void sl_verify_inputs(sl_call *call);

/* ---- statistics.c. Not collective ---- */

/* Whether this rank calibrates the forecast by the call's time. */
bool sl_calibrates(const sl_call *call);
sl_kind_of_call sl_kind_of(const sl_call *call);
/* What would have helped a call on a team, as far as this rank can tell. */
unsigned sl_advice_for(const sl_call *call);
/* `residual` is a share of its bound. */
void sl_count_verified_call(const sl_call *call, double residual);
void sl_count_served_call(const sl_call *call);
void sl_count_declined_call(const sl_call *call, sl_outcome *outcome);
