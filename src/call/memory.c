/* A try's working memory. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "call/state.h"

int sl_job_count(const sl_call *call) {
  return call->ooc ? call->ooc->worker_count : call->job.device != NULL;
}

sl_job *sl_job_at(sl_call *call, int index) {
  return call->ooc ? &call->ooc->workers[index].job : &call->job;
}

int64_t sl_peak_bytes(sl_call *call) {
  int64_t peak = 0;
  for (int i = 0; i < sl_job_count(call); i++)
    peak = sl_max(peak, sl_job_at(call, i)->on_device.peak);
  return peak;
}

int64_t sl_memory_limit(const sl_call *call) {
  const sl_grid *grid = call->grid;
  int sharers = call->state->policy->memory_sharers;
  if (grid->settings.memory || !sharers) return grid->settings.memory;
  return grid->topology.leaders[0].weakest.memory / sharers;
}

void sl_take_host_arrays(sl_call *call) {
  call->replicated = sl_new_array(call->replicated_bytes, 1, &call->problem);
  call->vector.numbers = sl_new_array(sl_vector_bytes(&call->vector), 1, &call->problem);
}

void sl_free_host_arrays(sl_call *call) {
  free(call->replicated);
  free(call->vector.numbers);
}

/* Another method or library would give other signs. So a result that is not unique waits its turn
 * for the memory, as when several grids solve at once. */
static double seconds_to_wait_for(const sl_call *call, int64_t bytes) {
  enum { LEAST_SECONDS = 5, MOST_TURNS = 16, MOST_SECONDS = 300 };
  const sl_topology *topology = &call->grid->topology;
  bool waits = call->operation->is_not_unique && topology->on_gpus &&
               !call->state->vote.on_gpu_somewhere &&
               (double)bytes <= 0.9 * (double)topology->leaders[call->job.team->member].gpu.memory;
  return waits ? fmin(LEAST_SECONDS + MOST_TURNS * call->attempt->strategy.seconds, MOST_SECONDS)
               : 0;
}

void sl_allocate_memory(sl_call *call) {
  for (int i = 0; i < sl_job_count(call) && sl_ok(&call->problem); i++) {
    sl_job *job = sl_job_at(call, i);
    sl_device *device = job->device;
    job->on_host.base = sl_new_array(job->on_host.peak, 1, &call->problem);
    int64_t bytes = job->on_device.peak;
    job->on_device.base = sl_borrow(device, bytes, seconds_to_wait_for(call, bytes));
    if (sl_device_is_ok(device, &call->problem) && device->backend->poison)
      device->backend->poison(device->context, job->on_device.base, bytes);
  }
}

void sl_free_memory(sl_call *call) {
  for (int i = 0; i < sl_job_count(call); i++) {
    sl_job *job = sl_job_at(call, i);
    /* After a failure, events say nothing about the work that is still queued. */
    if (!sl_ok(&call->problem) && job->on_device.base) sl_synchronize(job->device, NULL);
    if (job->on_device.base) sl_give_back(job->device, job->on_device.base);
    free(job->on_host.base);
    job->on_device = job->on_host = (sl_arena){0};
    job->device->problem.reason = SL_NO_PROBLEM;
  }
}

/* Within a fixed share, only the call itself may lead to another method. After any other failure,
 * the ranks' load would choose it. */
bool sl_reserve_whole(sl_call *call) {
  bool has_fixed_share = call->state->policy->memory_sharers;
  call->attempt->is_last = has_fixed_share;
  if (sl_ok(&call->problem) && call->job.team->member >= 0) {
    sl_run_method(call);
    int64_t limit = sl_memory_limit(call), needed = sl_peak_bytes(call);
    if (limit && needed > limit) {
      sl_fail(&call->problem, SL_NO_MEMORY,
              "the call needs %" PRId64 " bytes, and SCALIFT_MEMORY allows %" PRId64, needed,
              limit);
    }
    call->attempt->is_last = has_fixed_share && sl_ok(&call->problem);
    sl_allocate_memory(call);
  }
  return sl_agree(call->grid, &call->problem);
}
