/* What only this folder knows of a call, and the stages of its life, in order. */
#pragma once

#include <pthread.h>

#include "call/execute.h"
#include "move/prefetch.h"

/* What the first vote tells every rank: the maximum of each field. See sl_cast_ballot. */
typedef struct {
  int64_t on_gpu_somewhere, has_memory_limit;
  int64_t is_aliased;    /* An output overlaps an input, so all is fetched before any store. */
  int64_t is_misaligned; /* A device array is aligned to less than an element, which a GPU needs. */
  int64_t is_starting;   /* A GPU is starting in the background. */
  double factors[2];     /* They correct the forecasts: see route/calibration.h. */
  double missed_seconds; /* What forwarded calls would have gained, towards a GPU's start. */
} sl_vote;

/* What lasts for the whole call. */
typedef struct sl_state {
  const sl_policy *policy;
  sl_grid *grid; /* The ranks that vote and serve: the call's, or this rank alone. */
  int *info;
  uint64_t hash;                    /* It covers the arguments that all ranks must have alike. */
  sl_array arrays[SL_MAX_OPERANDS]; /* The operands as the caller has them, once checked. */
  bool has_voted;
  sl_vote vote;
  double voted_at;
  int64_t paused_from;   /* The fewest GPUs whose set-up has failed lately. */
  bool is_unforwardable; /* Another library would read a GPU's memory. */
  struct {
    int count;
    int64_t longest, entries;
  } checks; /* See sl_reserve_checks. */
  /* What the tries so far have left. */
  unsigned tried_methods, met_reasons; /* Each method or reason has a bit. */
  bool is_verified, is_output_lost;
  double residual; /* It is the worst so far, as a share of its bound. */
  sl_usage usage;  /* What the last try used. */
} sl_state;

/* What lasts for one try. Each has a fresh copy of the call too, with the job and the problem. */
typedef struct sl_attempt {
  const sl_method *method;
  sl_strategy strategy;
  sl_team *owners;  /* All ranks, if each leads the GPU that has its arrays. */
  sl_team everyone; /* All ranks, for a method that forms no team of leaders. */
  sl_mover *mover;
  sl_prefetch *prefetch;
  struct sl_verification *verification;
  char *backups[SL_MAX_OPERANDS]; /* The outputs' copies have their columns end to end. */
  pthread_t backup_thread;
  bool has_backup_thread;
  bool is_committed;
  bool is_undone; /* It has failed after its commit, and yet another try would find its inputs. */
  bool is_last;   /* No other method may follow it, unless it gives way. */
  sl_usage usage;
} sl_attempt;

/* From here on the caller's outputs may change. All that could have failed has been voted on. */
static inline void sl_commit(sl_call *call) { call->attempt->is_committed = true; }

static inline bool sl_is_sum(const sl_call *call) {
  return call->operation->methods->placement == SL_BY_THE_MOVER;
}
static inline bool sl_needs_a_team(const sl_call *call) {
  return !sl_is_sum(call) && call->operation->methods->placement != SL_ON_EVERY_RANK;
}
static inline bool sl_is_in_blocks(const sl_method *method) {
  return method->placement == SL_IN_BLOCKS || method->placement == SL_IN_BLOCKS_APART;
}
static inline bool sl_is_local(const sl_call *call) { return call->state->grid != call->grid; }

static inline sl_rule sl_rule_of(const sl_call *call) {
  sl_rule rule = call->state->policy->rule;
  return rule == SL_BY_LEARNING && call->operation->is_not_unique ? SL_BY_FORECAST : rule;
}
static inline bool sl_is_small_call(const sl_call *call) {
  return call->does_nothing || sl_is_small(sl_rule_of(call), call->grid, &call->cost, call->type);
}
/* An optional call is served only if that gains. */
static inline bool sl_is_optional(const sl_call *call) {
  return call->state->policy->may_decline && call->grid->settings.offload == SL_OFFLOAD_AUTO;
}
static inline bool sl_follows_the_clock(const sl_call *call) {
  return sl_is_optional(call) && sl_rule_of(call) == SL_BY_LEARNING;
}

static inline bool sl_is_touched(const sl_operand *A) {
  return !sl_is_empty_band(A->read) || !sl_is_empty_band(A->written);
}
/* The team's direction for the rows of the operand itself, without its op. */
static inline sl_direction sl_stored_rows_over(const sl_operand *A) {
  return A->op == 'N' ? A->rows_over : sl_across(A->rows_over);
}
/* The operand must have been checked. */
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
/* Checks the rules that all matrices share. If they hold, fills the arrays and the vector. */
void sl_check_matrices(sl_call *call);
/* Returns whether a checked output overlaps an input in a way that is allowed. */
bool sl_check_aliases(sl_call *call);
int64_t sl_arguments_hash(const sl_call *call);
int64_t sl_longest_side(const sl_call *call);

/* ---- screen.c ---- */

/* Returns whether a call that may be declined goes on to a vote, and connects its grid for that. If
 * no rank needs another for the call, its state gets `solo` as the grid. */
bool sl_screen(sl_call *call, sl_grid *solo);
/* Whether the reference would have all ranks meet in the call, so that they can vote. */
bool sl_is_collective(const sl_call *call);
/* Notes whether a call that is declined without a vote has a device array. */
void sl_look_for_device_arrays(sl_call *call);
extern const sl_problem sl_device_arrays_need_always;

/* ---- vote.c. Collective ---- */

/* Returns whether the call is valid everywhere, and not small anywhere. */
bool sl_take_first_vote(sl_call *call);
/* Agrees on the outcome of a try on a team. Feeders copy for the leaders while they wait here. */
void sl_take_last_vote(sl_call *call);

/* ---- choice.c. Not collective, and the same on all ranks ---- */

/* Picks the best method that applies and has not been tried, for the GPUs that `grid` knows. The
 * attempt's method is NULL if there is none. */
sl_attempt sl_next_attempt(const sl_call *call, const sl_grid *grid);
/* What serving the call in that time gains over the other library, by the call's rule. */
double sl_seconds_gained(const sl_call *call, double seconds);
/* Whether an optional call may gain, judged after the first vote and before the GPUs are found. It
 * alone here is collective, since it may start them in the background. */
bool sl_may_gain(sl_call *call);
/* Whether an optional call gains by that attempt, on the GPUs that have been found. */
bool sl_gains(const sl_call *call, const sl_attempt *attempt);

/* ---- serve.c. Collective ---- */

/* Takes a described call through its votes and its tries. */
void sl_serve(sl_call *call);

/* ---- team.c. Collective ---- */

/* Returns the attempt's team or NULL, and puts its shape and tile in the call's job. */
sl_team *sl_form_team(sl_call *call);
/* Not collective. The tile that the attempt would have with that strategy. */
int64_t sl_tile_on(const sl_call *call, const sl_strategy *strategy);
/* Whether every rank leads the GPU with the operands that it holds. The topology must be known. */
bool sl_leads_own_arrays(const sl_call *call);
/* Not collective. Pauses the set-up of that many GPUs, for a cause that the ranks agree on. */
void sl_back_off(const sl_call *call, int gpus, const sl_problem *cause);

/* ---- memory.c and blocks.c ---- */

/* A rank has a job for each GPU that it drives. */
int sl_job_count(const sl_call *call);
sl_job *sl_job_at(sl_call *call, int index);
/* The most GPU memory that any of this rank's jobs took. */
int64_t sl_peak_bytes(sl_call *call);
/* The most that a GPU may take, or 0 for no limit. */
int64_t sl_memory_limit(const sl_call *call);
/* A try's host arrays are its `replicated` and its vector's entries. */
void sl_take_host_arrays(sl_call *call);
void sl_free_host_arrays(sl_call *call);
/* Allocates what the dry run took. */
void sl_allocate_memory(sl_call *call);
void sl_free_memory(sl_call *call);
/* Collective. Each makes the dry run, and votes on whether every rank has all that it needs. */
bool sl_reserve_whole(sl_call *call);
bool sl_reserve_blocks(sl_call *call);

/* ---- run.c and place.c. Collective over the team ---- */

/* Runs the method. It is the dry run until the jobs have their memory. */
void sl_run_method(sl_call *call);
/* Makes the real run, and times it. */
void sl_lead(sl_call *call);
/* Places the operands, runs the method, and starts to return its outputs. */
void sl_run_on_operands(sl_call *call);

/* ---- sum.c. Collective ---- */

/* Tells all ranks both layouts of a copy between grids, before its first vote. Returns the memory
 * of its arrays' `places`, or NULL. */
int64_t *sl_locate_operands(sl_call *call);
void sl_try_sum(sl_call *call);

/* ---- backup.c. Not collective. They do nothing unless the policy keeps backups ---- */

/* Takes room for a copy of what the call reads and then overwrites. */
void sl_prepare_backups(sl_call *call);
/* Lets a thread start on the copy, if the host will have no idle time for it. */
void sl_start_backups(sl_call *call);
/* Returns once the copy is whole. */
void sl_back_up_outputs(const sl_call *call);
/* Restores the outputs after a failure. */
void sl_end_backups(sl_call *call);

/* ---- verify.c ---- */

/* Not collective. Gives the attempt a verification, if the settings want one. */
void sl_prepare_verification(sl_call *call);
/* Collective. Probes the inputs, before anything is written. */
void sl_begin_verification(sl_call *call);
/* Collective, once all ranks agree on how the try went. A wrong result becomes the problem. */
void sl_end_verification(sl_call *call);
/* Collective over the team, for an operation that verifies its steps. They note an operand that has
 * arrived, and what the caller's must come to hold. */
void sl_note_placed(sl_call *call, int operand, sl_view working);
void sl_expect_returned(sl_call *call, int operand, sl_view result);
/* Collective the first time after sl_begin_verification, and otherwise nothing. Compares what has
 * arrived with the caller's arrays, which must be unchanged. A difference is the device's failure.
 */
void sl_verify_inputs(sl_call *call);

/* ---- statistics.c and footprint.c ---- */

/* Collective. Counts the mover's bytes once all transfers have ended, and frees it. */
void sl_close_mover(sl_call *call, const sl_team *team);
/* The rest is not collective. Whether this rank calibrates the forecast by the call's time. */
bool sl_calibrates(const sl_call *call);
sl_kind_of_call sl_kind_of(const sl_call *call);
/* What would have helped a call on a team, as far as this rank can tell. */
unsigned sl_advice_for(const sl_call *call);
void sl_count_verified_call(const sl_call *call);
void sl_count_served_call(const sl_call *call);
void sl_count_declined_call(const sl_call *call, sl_outcome *outcome);
/* The GPU memory that a declined call would have taken on a team, or 0 if it is invalid. */
int64_t sl_footprint_of(const sl_call *declined);
