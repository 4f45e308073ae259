/* Tasks on cuSOLVER. They all run on the panel stream. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/context.h"

static const char *cause_of(cusolverStatus_t status) {
  static char cause[32];
  if (!status) return NULL;
  snprintf(cause, sizeof cause, "cuSOLVER status %d", (int)status);
  return cause;
}

static cusolverEigMode_t job_of(const sl_task *task) {
  return task->wants_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

static cusolverStatus_t query_sizes(sl_context *context, const sl_task *task, size_t *on_device,
                                    size_t *on_host) {
  if (!context->solver) {
    cusolverStatus_t status = cusolverDnCreate(&context->solver);
    if (!status) status = cusolverDnSetStream(context->solver, context->streams[SL_PANEL].stream);
    if (status) return status;
  }
  sl_block c = task->c;
  cudaDataType type = sl_cuda_type(c.type);
  if (task->kernel == SL_GETRF) {
    return cusolverDnXgetrf_bufferSize(context->solver, NULL, c.rows, c.cols, type, c.data, c.ld,
                                       type, on_device, on_host);
  }
  if (task->kernel == SL_HEEV) {
    return cusolverDnXsyevd_bufferSize(
        context->solver, NULL, job_of(task), sl_cuda_fill(task->triangle), c.rows, type, c.data,
        c.ld, sl_cuda_type(sl_real_type(c.type)), task->values, type, on_device, on_host);
  }
  return cusolverDnXpotrf_bufferSize(context->solver, NULL, sl_cuda_fill(task->triangle), c.rows,
                                     type, c.data, c.ld, type, on_device, on_host);
}

const char *sl_cuda_solver_workspace(sl_context *context, const sl_task *task, int64_t *bytes) {
  size_t on_device = 0, on_host = 0;
  const char *cause = cause_of(query_sizes(context, task, &on_device, &on_host));
  *bytes = (int64_t)on_device;
  if (cause || on_host <= context->solver_host_bytes) return cause;
  void *larger = realloc(context->solver_host_work, on_host);
  if (!larger) return "out of host memory";
  context->solver_host_work = larger;
  context->solver_host_bytes = on_host;
  return NULL;
}

const char *sl_cuda_solver(sl_context *context, const sl_task *task) {
  sl_block c = task->c;
  cudaDataType type = sl_cuda_type(c.type);
  size_t work_bytes = (size_t)task->work_bytes;
  if (task->kernel == SL_GETRF) {
    return cause_of(cusolverDnXgetrf(
        context->solver, NULL, c.rows, c.cols, type, c.data, c.ld, task->indices, type, task->work,
        work_bytes, context->solver_host_work, context->solver_host_bytes, task->info));
  }
  if (task->kernel == SL_HEEV) {
    return cause_of(cusolverDnXsyevd(
        context->solver, NULL, job_of(task), sl_cuda_fill(task->triangle), c.rows, type, c.data,
        c.ld, sl_cuda_type(sl_real_type(c.type)), task->values, type, task->work, work_bytes,
        context->solver_host_work, context->solver_host_bytes, task->info));
  }
  return cause_of(cusolverDnXpotrf(
      context->solver, NULL, sl_cuda_fill(task->triangle), c.rows, type, c.data, c.ld, type,
      task->work, work_bytes, context->solver_host_work, context->solver_host_bytes, task->info));
}
