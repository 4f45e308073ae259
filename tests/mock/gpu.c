/* A CUDA module that is the host back end in disguise, for routing and faults without a GPU.
 *
 *   CUDA_VISIBLE_DEVICES  the GPUs, a digit each
 *   MOCK_RATE             their flops per second
 *   MOCK_DELAY            seconds that each product takes on top
 *   MOCK_FAIL_AT          the product that fails, from 1
 *   MOCK_DIVERGES         if set, the eigensolver says that it failed
 *   MOCK_DISORDERS        if set, it swaps two pairs of a double precision problem
 *   MOCK_SPOILS           U, VH or values, and in how many double SVDs they are slightly wrong
 *   MOCK_OPEN_LOG         a file that gets a line for each device that is opened
 *   MOCK_MEMORY           a file with the bytes that are free beside the staging, for all processes
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "backend/host/host.h"
#include "comm/ring.h"
#include "faults.h"

int64_t mock_note_block(const void *memory, int64_t bytes, int ordinal);

enum { STAGING_BYTES = 256 << 20 };

static int last_opened;
static const char out_of_memory[] = "the mock is out of memory", refusal[] = "the mock says \"no\"";

static const char *list(sl_gpu gpus[SL_MAX_GPUS], int *count) {
  *count = 0;
  double rate = strtod(getenv("MOCK_RATE") ?: "30e12", NULL);
  for (const char *c = getenv("CUDA_VISIBLE_DEVICES") ?: "0"; *c; c++) {
    if (*c != ',') gpus[(*count)++] = (sl_gpu){(uint64_t)*c, INT64_C(80) << 30, rate, rate};
  }
  return *count ? NULL : "the mock shows no device";
}

static const char *open_gpu(int ordinal, sl_context **context) {
  if (mock_fails(SET_UP)) return out_of_memory;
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

/* Takes bytes, if there are as many, or gives them back. Returns what that leaves. */
static int64_t draw_on_memory(int64_t bytes) {
  const char *path = getenv("MOCK_MEMORY");
  FILE *file = path ? fopen(path, "r+") : NULL;
  if (!file) return INT64_C(80) << 30;
  flock(fileno(file), LOCK_EX);
  char text[32];
  int64_t left = strtoll(fgets(text, sizeof text, file) ?: "0", NULL, 10);
  if (llabs(bytes) < STAGING_BYTES) left -= bytes;
  if (left >= 0 && fseek(file, 0, SEEK_SET) == 0) fprintf(file, "%-20lld", (long long)left);
  fclose(file);
  return left;
}

static const char *free_bytes(sl_context *context, int64_t *bytes) {
  (void)context;
  *bytes = draw_on_memory(0);
  return mock_fails(SET_UP) ? refusal : NULL;
}

static const char *allocate(sl_context *context, int64_t bytes, void **memory) {
  if (mock_fails(SET_UP) || draw_on_memory(bytes) < 0) return out_of_memory;
  const char *cause = sl_host_backend.allocate(context, bytes, memory);
  if (cause) return cause;
  mock_note_block(*memory, bytes, last_opened);
  mock_fault_state.live_blocks++;
  return NULL;
}

static void release(sl_context *context, void *memory) {
  draw_on_memory(-mock_note_block(memory, 0, 0));
  mock_fault_state.live_blocks--;
  sl_host_backend.release(context, memory);
}

static const sl_ring *ring;

static const char *pin(sl_context *context, void *memory, int64_t bytes) {
  if (bytes == sizeof *ring) ring = memory;
  return mock_fails(SET_UP) ? refusal : sl_host_backend.pin(context, memory, bytes);
}

/* The plan of a store is uploaded. */
static bool returns_a_result(sl_stream stream, const sl_task *task) {
  return stream == SL_PACK || stream == SL_DOWNLOAD ||
         (task->kernel == SL_COPY && ring &&
          (uintptr_t)task->copy.from - (uintptr_t)ring->chunks[1] < sizeof ring->chunks[1]);
}

#define FALLIBLE(step, name, parameters, ...)                              \
  static const char *name parameters {                                     \
    return mock_fails(step) ? refusal : sl_host_backend.name(__VA_ARGS__); \
  }

FALLIBLE(COMPUTE, workspace, (sl_context * context, const sl_task *task, int64_t *bytes), context,
         task, bytes)
FALLIBLE(ANYTHING, record, (sl_context * context, sl_stream stream, sl_event *event), context,
         stream, event)
FALLIBLE(ANYTHING, wait, (sl_context * context, sl_stream stream, sl_event event), context, stream,
         event)
FALLIBLE(ANYTHING, query, (sl_context * context, sl_event event, bool *passed), context, event,
         passed)
FALLIBLE(ANYTHING, synchronize, (sl_context * context, void *stream), context, stream)

static void swap_doubles(double *x, double *y, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    double kept = x[i];
    x[i] = y[i];
    y[i] = kept;
  }
}

static void spoil_svd(const sl_task *task) {
  static long spoiled;
  const char *how = getenv("MOCK_SPOILS");
  if (!how || spoiled++ >= strtol(strchr(how, ' '), NULL, 10)) return;
  *(double *)(*how == 'U' ? task->a.data : *how == 'V' ? task->b.data : task->values) += 1e-9;
}

static const char *submit(sl_context *context, sl_stream stream, const sl_task *task) {
  static long products;
  if (task->kernel == SL_GEMM && ++products == strtol(getenv("MOCK_FAIL_AT") ?: "0", NULL, 10))
    return refusal;
  if (task->kernel == SL_GEMM && getenv("MOCK_DELAY"))
    usleep((useconds_t)(1e6 * strtod(getenv("MOCK_DELAY") ?: "", NULL)));
  if (mock_fails(returns_a_result(stream, task) ? ANYTHING : COMPUTE)) return refusal;
  const char *cause = sl_host_backend.submit(context, stream, task);
  if (task->kernel == SL_GESVD) spoil_svd(task);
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
  mock_backend.free_bytes = free_bytes;
  mock_backend.workspace = workspace;
  mock_backend.record = record;
  mock_backend.wait = wait;
  mock_backend.query = query;
  mock_backend.synchronize = synchronize;
}
