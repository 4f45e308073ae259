/* A CUDA module that is the host back end in disguise, for routing and faults without a GPU.
 *
 *   CUDA_VISIBLE_DEVICES  the GPUs, a digit each
 *   MOCK_FAIL_AT          the product that fails, from 1
 *   MOCK_DIVERGES         if set, the eigensolver says that it failed
 *   MOCK_DISORDERS        if set, it swaps two pairs of a double precision problem
 *   MOCK_OPEN_LOG         a file that gets a line for each device that is opened
 */
#include <stdio.h>
#include <stdlib.h>

#include "backend/host/host.h"

bool mock_allocation_fails(void);
void mock_note_block(const void *memory, int64_t bytes, int ordinal);

static int last_opened;

static const char *list(sl_gpu gpus[SL_MAX_GPUS], int *count) {
  *count = 0;
  for (const char *c = getenv("CUDA_VISIBLE_DEVICES") ?: "0"; *c; c++) {
    if (*c != ',') gpus[(*count)++] = (sl_gpu){(uint64_t)*c, INT64_C(80) << 30, 30e12, 30e12};
  }
  return *count ? NULL : "the mock shows no device";
}

static const char *open_gpu(int ordinal, sl_context **context) {
  if (mock_allocation_fails()) return "the mock is out of memory";
  const char *path = getenv("MOCK_OPEN_LOG");
  FILE *log = path ? fopen(path, "a") : NULL;
  sl_gpu gpus[SL_MAX_GPUS] = {{0}};
  list(gpus, &(int){0});
  if (log) {
    fprintf(log, "%c\n", (char)gpus[ordinal].id);
    fclose(log);
  }
  return sl_host_backend.open(last_opened = ordinal, context);
}

static const char *allocate(sl_context *context, int64_t bytes, void **memory) {
  const char *cause = mock_allocation_fails() ? "the mock is out of memory"
                                              : sl_host_backend.allocate(context, bytes, memory);
  if (!cause) mock_note_block(*memory, bytes, last_opened);
  return cause;
}

static void release(sl_context *context, void *memory) {
  mock_note_block(memory, 0, 0);
  sl_host_backend.release(context, memory);
}

static const char *pin(sl_context *context, void *memory, int64_t bytes) {
  return mock_allocation_fails() ? "the mock is out of memory"
                                 : sl_host_backend.pin(context, memory, bytes);
}

static void swap_doubles(double *x, double *y, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    double kept = x[i];
    x[i] = y[i];
    y[i] = kept;
  }
}

static const char *submit(sl_context *context, sl_stream stream, const sl_task *task) {
  static long products;
  if (task->kernel == SL_GEMM && ++products == strtol(getenv("MOCK_FAIL_AT") ?: "0", NULL, 10)) {
    return "the mock says \"no\"";
  }
  const char *cause = sl_host_backend.submit(context, stream, task);
  if (task->kernel == SL_HEEV && getenv("MOCK_DIVERGES")) *task->info = 1;
  if (task->kernel == SL_HEEV && getenv("MOCK_DISORDERS")) {
    swap_doubles(task->values, (double *)task->values + 2, 1);
    swap_doubles((double *)task->c.data, (double *)task->c.data + 2 * task->c.ld, task->c.rows);
  }
  return cause;
}

__attribute__((visibility("default"))) sl_backend mock_backend __asm__("scalift_cuda_backend");

__attribute__((constructor)) static void disguise(void) {
  mock_backend = sl_host_backend;
  mock_backend.list = list;
  mock_backend.open = open_gpu;
  mock_backend.allocate = allocate;
  mock_backend.release = release;
  mock_backend.pin = pin;
  mock_backend.submit = submit;
}
