/* A call's working memory, for whole operands or for blocks of them, and its runs in it. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "call/state.h"
#include "out_of_core/lu.h"

/* Less holds no more than the padding of a few buffers. */
enum { LEAST_BYTES = 4096 };

static int job_count(const sl_call *call) {
  return call->ooc ? call->ooc->worker_count : call->job.device != NULL;
}
static sl_job *job_at(sl_call *call, int i) {
  return call->ooc ? &call->ooc->workers[i].job : &call->job;
}

int64_t sl_peak_bytes(sl_call *call) {
  int64_t peak = 0;
  for (int i = 0; i < job_count(call); i++) peak = sl_max(peak, job_at(call, i)->on_device.peak);
  return peak;
}

static void run(sl_call *call) {
  sl_job *job = &call->job;
  if (call->ooc) {
    sl_ooc_start(call->ooc);
    call->operation->run_out_of_core(call);
    sl_ooc_finish(call->ooc, &call->problem);
    call->state->is_committed = call->ooc->committed;
    return;
  }
  sl_job_start(job, job->on_device.base, job->on_host.base);
  if (call->state->mover) {
    sl_run_on_operands(call);
    sl_drain(call->state->mover);
  } else {
    call->operation->run(call);
  }
  sl_team_await(job->team, sl_record(job->device, SL_UPDATE));
  job->device->is_dry_run = false;
  sl_device_is_ok(job->device, &call->problem);
}

void sl_lead(sl_call *call) {
  double *seconds = call->state->usage.phase_seconds;
  call->job.team->addressed_by_rank = call->job.has_grids_shape;
  uint64_t range = sl_open_range(call->job.device, call->state->policy->routine);
  for (int i = 0; i < job_count(call); i++) sl_start_stopwatch(job_at(call, i)->device);
  if (call->ooc) sl_back_up_output(call);
  run(call);
  for (int i = 0; i < job_count(call); i++) {
    sl_device *device = job_at(call, i)->device;
    sl_stop_stopwatch(device);
    for (sl_phase phase = SL_COMPUTING; phase <= SL_COMMUNICATING; phase++)
      seconds[phase] = fmax(seconds[phase], device->watch.seconds[phase]);
  }
  sl_close_range(call->job.device, range);
}

static void allocate(sl_call *call) {
  for (int i = 0; i < job_count(call) && sl_ok(&call->problem); i++) {
    sl_job *job = job_at(call, i);
    job->on_host.base = sl_new_array(job->on_host.peak, 1, &call->problem);
    job->on_device.base = sl_borrow(job->device, job->on_device.peak);
    if (sl_device_is_ok(job->device, &call->problem) && job->device->backend->poison)
      job->device->backend->poison(job->device->context, job->on_device.base, job->on_device.peak);
  }
}

static void deallocate(sl_call *call) {
  for (int i = 0; i < job_count(call); i++) {
    sl_job *job = job_at(call, i);
    /* After a failure, events say nothing about the work that is still queued. */
    if (!sl_ok(&call->problem) && job->on_device.base) sl_synchronize(job->device, NULL);
    if (job->on_device.base) sl_give_back(job->device, job->on_device.base);
    free(job->on_host.base);
    job->on_device = job->on_host = (sl_arena){0};
    job->device->problem.reason = SL_NO_PROBLEM;
  }
}

void sl_release_memory(sl_call *call) {
  deallocate(call);
  for (int i = 0; i < job_count(call); i++) sl_close_paths(job_at(call, i)->device);
  free(call->ooc);
  call->ooc = NULL;
}

/* Or 0. The ranks that share a GPU would get blocks of different sizes from what is free. */
static int64_t limit_of(const sl_call *call) {
  const sl_grid *grid = call->grid;
  if (grid->settings.memory || !sl_is_reproducible(call)) return grid->settings.memory;
  return grid->topology.leaders[0].weakest.memory / 8;
}

void sl_reserve_memory(sl_call *call) {
  run(call);
  int64_t limit = limit_of(call), needed = sl_peak_bytes(call);
  if (limit && needed > limit) {
    sl_fail(&call->problem, SL_NO_MEMORY,
            "the call needs %" PRId64 " bytes, and SCALIFT_MEMORY allows %" PRId64, needed, limit);
  }
  allocate(call);
}

/* What every worker may take. Larger blocks gain little, so unasked it leaves half to others. */
static int64_t agree_on_room(sl_call *call) {
  sl_grid *grid = call->grid;
  int64_t negated = -SL_FAR, limit = limit_of(call);
  if (sl_is_reproducible(call)) return limit;
  for (int i = 0; i < job_count(call); i++)
    negated = sl_max(negated, -sl_room_on(job_at(call, i)->device));
  sl_maximum(grid, grid->comm, &negated, 1);
  return limit ? sl_min(limit, -negated) : -negated / 2;
}

static bool gains_out_of_core(sl_call *call, int64_t room) {
  sl_cost cost = sl_cost_out_of_core(call->cost, room);
  sl_strategy strategy = sl_best_strategy(call->grid, &cost, call->type);
  return !sl_goes_by_forecast(call) || sl_seconds_gained(call, &strategy) > 0 ||
         sl_fail(&call->problem, SL_CPU_IS_FASTER,
                 "the blocks that fit in the GPU's memory would be too small");
}

/* Collective. Makes dry runs with ever smaller pools, until the algorithms' buffers fit too. */
static bool choose_blocks(sl_call *call, bool spread, int64_t room) {
  sl_grid *grid = call->grid;
  int sharers = spread ? 1 : call->job.team->size;
  for (int64_t pools = room; pools >= sl_max(room / 16, LEAST_BYTES);) {
    int64_t elements = pools / sl_size_of(call->type) * sharers;
    if ((double)elements < SL_FEWEST_COLUMNS * call->cost.slab_height) break;
    if (!spread && !gains_out_of_core(call, elements)) return false;
    if (call->ooc) {
      deallocate(call);
      call->ooc->room = elements;
      run(call);
    }
    int64_t peak = sl_peak_bytes(call);
    sl_maximum(grid, grid->comm, &peak, 1);
    if (!sl_agree(grid, &call->problem)) return false;
    if (peak <= room) return true;
    pools = (int64_t)((double)pools * fmin((double)room / (double)peak, 0.9));
  }
  return sl_fail(
      &call->problem, SL_NO_MEMORY,
      "even out of core, the call needs more than the %" PRId64 " bytes that it may take", room);
}

static bool fit_out_of_core(sl_call *call, bool spread) {
  sl_grid *grid = call->grid;
  if (call->job.team->member >= 0)
    call->ooc = sl_ooc_create(&call->job, call->state->mover, call->type, spread, &call->problem);
  if (!sl_agree(grid, &call->problem)) {
    if (spread) sl_back_off(call, sl_gpu_count(grid), &call->problem);
    return false;
  }
  /* Another process may take the memory between the look and the allocation. */
  for (int64_t room = SL_FAR, attempts = sl_is_reproducible(call) ? 1 : 4;;) {
    room = sl_min(room / 2, agree_on_room(call));
    if (!choose_blocks(call, spread, room)) return false;
    allocate(call);
    if (sl_agree(grid, &call->problem)) return true;
    if (call->problem.reason != SL_NO_MEMORY || --attempts == 0) return false;
    deallocate(call);
    call->problem = (sl_problem){0};
  }
}

static void start_over(sl_call *call) {
  sl_release_memory(call);
  call->problem = (sl_problem){0};
}

bool sl_reserve_on_team(sl_call *call) {
  sl_grid *grid = call->grid;
  sl_problem set_up = call->problem;
  if (call->state->is_spread) {
    if (!sl_agree(grid, &call->problem)) return false;
    if (fit_out_of_core(call, true)) return grid->topology.spares_started = true;
    start_over(call); /* The team can do without a spare GPU that is full or closed to it. */
  }
  if (sl_ok(&call->problem) && call->job.team->member >= 0) sl_reserve_memory(call);
  if (sl_agree(grid, &call->problem)) return true;
  /* Out of core, the memory decides the tiles. */
  bool has_other_form = call->operation->run_out_of_core && !call->fixed_tile &&
                        (!sl_is_reproducible(call) || sl_peak_bytes(call) > limit_of(call));
  if (call->problem.reason != SL_NO_MEMORY || !has_other_form || !sl_agree(grid, &set_up))
    return false;
  start_over(call);
  if (call->state->vote.is_aliased)
    return sl_fail(&call->problem, SL_NO_MEMORY,
                   "the result overlaps an input, so it needs room for the whole matrices");
  return fit_out_of_core(call, false);
}
