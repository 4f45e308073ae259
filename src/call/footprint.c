/* The GPU memory that a forwarded call would have taken, by a dry run on a device that is none. */
#include <stdlib.h>

#include "call/prefetch.h"
#include "call/state.h"

/* cuSOLVER's, in matrices of the task's size. With CUDA 13.0, a whole eigenproblem takes five, and
 * an SVD about ten. The other workspaces are small. */
static const char *vendors_workspace(sl_context *context, const sl_task *task, int64_t *bytes) {
  (void)context;
  int matrices = task->kernel == SL_HEEV                               ? 4
                 : task->kernel == SL_GESVD && task->uses_polar_method ? 6
                                                                       : 0;
  *bytes = matrices * task->c.rows * task->c.cols * sl_size_of(task->c.type);
  return NULL;
}

int64_t sl_footprint_of(const sl_call *declined) {
  static const sl_backend absent = {.name = "none", .workspace = vendors_workspace};
  sl_prefetch prefetch;
  sl_state state = {
      .policy = declined->state->policy, .grid = declined->grid, .prefetch = &prefetch};
  sl_call call = *declined;
  call.state = &state;
  call.problem = (sl_problem){0};
  sl_check_matrices(&call);
  if (call.operation->choose_method && sl_ok(&call.problem)) call.operation->choose_method(&call);
  call.replicated = sl_new_array(call.replicated_bytes, 1, &call.problem);
  sl_device device = {.backend = &absent};
  sl_grid alone = {.size = 1, .shape = {1, 1}, .is_of_process = true};
  sl_team team = {.grid = &alone, .size = 1, .device = &device};
  call.job = (sl_job){&team, &device, .shape = {1, 1},
                      .tile = sl_tile_on(&call, &(sl_strategy){.size = 1}),
                      .is_unpadded = call.operation->is_unpadded};
  if (sl_ok(&call.problem)) {
    sl_job_start(&call.job, NULL, NULL);
    sl_run_on_operands(&call);
  }
  free(call.replicated);
  return call.job.on_device.peak;
}
