#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/host/kernels.h"
#include "backend/host/queue.h"
#include "runtime/clock.h"

static const char out_of_memory[] = "out of host memory";

struct sl_context {
  sl_queues *queues; /* NULL, unless in the test mode. */
  double stamps[SL_STAMPS];
};

static void copy_bytes(const sl_copy_task *task) {
  memcpy(task->to, task->from, (size_t)task->bytes);
}

static void run(const sl_task *task) {
  switch (task->kernel) {
    case SL_COPY:
    case SL_WRITE:
    case SL_READ_BACK: copy_bytes(&task->copy); break;
    case SL_SHUFFLE: sl_host_shuffle(&task->shuffle); break;
    case SL_ADD: sl_host_add(&task->add); break;
    case SL_FILL: sl_host_fill(&task->fill); break;
    case SL_RANDOM: sl_host_random(&task->random); break;
    case SL_GATHER_ROWS: sl_host_gather_rows(&task->rows); break;
    case SL_SCATTER_ROWS: sl_host_scatter_rows(&task->rows); break;
    case SL_CONVERT: sl_host_convert(&task->convert); break;
    case SL_NORMS: sl_host_norms(&task->norms); break;
    case SL_DOTS: sl_host_dots(&task->dots); break;
    case SL_SCALE: sl_host_scale(&task->scale); break;
    case SL_PROBE: sl_host_probe(&task->probe); break;
    case SL_PIVOT: sl_host_pivot(&task->column); break;
    case SL_ROOT: sl_host_root(&task->column); break;
    case SL_DIVIDE: sl_host_divide(&task->divide); break;
    case SL_CHOOSE_PIVOTS: sl_host_choose_pivots(&task->choice); break;
    case SL_JACOBI_ANGLES:
    case SL_JACOBI_REMAINDERS: sl_host_jacobi(task->kernel, &task->jacobi); break;
    case SL_BLOCK_QR: sl_host_block_qr(&task->blocks); break;
    case SL_BLOCK_PRODUCT: sl_host_block_product(&task->blocks); break;
    case SL_REBUILD_REFLECTORS: sl_host_rebuild_reflectors(&task->rebuild); break;
    case SL_CHASE: sl_host_chase(&task->chase); break;
    case SL_APPLY_SWEEPS: sl_host_apply_sweeps(&task->sweeps); break;
    case SL_REDUCE_PANEL: sl_host_reduce_panel(&task->reduction); break;
    case SL_REDUCE_ON_CHIP: sl_host_reduce_on_chip(&task->reduction); break;
    case SL_MERGE: sl_host_merge(&task->merge); break;
    case SL_SECULAR_VECTORS: sl_host_secular_vectors(&task->secular_vectors); break;
    case SL_UNDO_DEFLATION: sl_host_undo_deflation(&task->deflation); break;
    case SL_GEMM: sl_host_gemm(&task->gemm); break;
    case SL_GEMM_BATCH: sl_host_gemm_batch(&task->batch); break;
    case SL_SYRK:
    case SL_HERK: sl_host_rank_k(task->kernel, &task->rank_update); break;
    case SL_SYR2K:
    case SL_HER2K: sl_host_rank_2k(task->kernel, &task->rank_update); break;
    case SL_TRMM:
    case SL_TRSM: sl_host_triangular(task->kernel, &task->triangular); break;
    case SL_GETRF: sl_host_getrf(&task->factor); break;
    case SL_POTRF: sl_host_potrf(&task->factor); break;
    case SL_GEQRF: sl_host_geqrf(&task->factor); break;
    case SL_HEEV: sl_host_heev(&task->spectrum); break;
    case SL_GESVD: sl_host_gesvd(&task->spectrum); break;
    case SL_KERNEL_COUNT: break;
  }
}

static const char *list(sl_gpu gpus[SL_MAX_GPUS], int *count) {
  gpus[0] = (sl_gpu){
      .memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
      .single_rate = 60e9,
      .double_rate = 30e9,
      .memory_rate = 3.4e12, /* A GPU's, so that tests meet the methods that one would choose. */
      .chip = SL_HOST_CHIP};
  *count = 1;
  return NULL;
}

/* OpenBLAS allocates its buffer in its first call, and tries for ever if memory is short. So it
 * goes before Scalift's own allocations, which can fail. */
static void start_blas(void) {
  double one = 1;
  sl_block number = {.type = SL_DOUBLE, .data = (char *)&one, .rows = 1, .cols = 1, .ld = 1};
  sl_host_potrf(&(sl_factor_task){number, .triangle = SL_LOWER, .info = &(int){0}});
}

static const char *open_host(int ordinal, sl_context **context) {
  (void)ordinal;
  const char *cause = sl_host_find_blas(), *seed = getenv("SCALIFT_TEST_STREAM_SEED");
  if (cause) return cause;
  start_blas();
  sl_context *host = calloc(1, sizeof *host);
  if (host && seed) host->queues = sl_queues_create((unsigned)strtoul(seed, NULL, 10), run);
  if (!host || (seed && !host->queues)) {
    free(host);
    return out_of_memory;
  }
  *context = host;
  return NULL;
}

static bool is_alive(sl_context *context) { return context != NULL; }

/* sysconf's count of free pages leaves out the file cache, which gives way. */
static const char *free_bytes(sl_context *context, int64_t *bytes) {
  (void)context;
  static const char key[] = "MemAvailable:";
  FILE *figures = fopen("/proc/meminfo", "re");
  if (!figures) return "cannot open /proc/meminfo";
  for (char line[128]; fgets(line, sizeof line, figures);) {
    if (strncmp(line, key, strlen(key)) == 0) *bytes = 1024 * strtoll(line + strlen(key), NULL, 10);
  }
  fclose(figures);
  return NULL;
}

static const char *allocate(sl_context *context, int64_t bytes, void **memory) {
  (void)context;
  return posix_memalign(memory, 256, (size_t)bytes) == 0 ? NULL : out_of_memory;
}

static void poison(sl_context *context, void *memory, int64_t bytes) {
  if (context->queues) memset(memory, 0xff, (size_t)bytes);
}

static void release(sl_context *context, void *memory) {
  (void)context;
  free(memory);
}

static const char *pin(sl_context *context, void *memory, int64_t bytes) {
  (void)context, (void)memory, (void)bytes;
  return NULL;
}

static void unpin(sl_context *context, void *memory) { (void)context, (void)memory; }

static const char *workspace(sl_context *context, const sl_task *task, int64_t *bytes) {
  (void)context;
  return sl_host_workspace(task, bytes);
}

static const char *submit(sl_context *context, sl_stream stream, const sl_task *task) {
  if (context->queues)
    return sl_queues_submit(context->queues, stream, task) ? NULL : out_of_memory;
  run(task);
  return NULL;
}

static const char *record(sl_context *context, sl_stream stream, sl_event *event) {
  *event = context->queues ? sl_queues_record(context->queues, stream) : (sl_event){0};
  return NULL;
}

static const char *wait_for(sl_context *context, sl_stream stream, sl_event event) {
  return !context->queues || sl_queues_wait(context->queues, stream, event) ? NULL : out_of_memory;
}

static const char *query(sl_context *context, sl_event event, bool *passed) {
  *passed = !context->queues || sl_queues_query(context->queues, event);
  return NULL;
}

static const char *synchronize(sl_context *context, void *stream) {
  (void)stream;
  if (context->queues) sl_queues_drain(context->queues);
  return NULL;
}

static void *native_stream(sl_context *context, sl_stream stream) {
  (void)context, (void)stream;
  return NULL;
}

static void stamp(sl_context *context, sl_stream stream, int number) {
  (void)stream;
  context->stamps[number] = sl_now();
}

static bool read_stamp(sl_context *context, int number, double *seconds) {
  *seconds = context->stamps[number] - context->stamps[0];
  return true;
}

const sl_backend sl_host_backend = {
    .name = "host",
    .list = list,
    .open = open_host,
    .is_alive = is_alive,
    .free_bytes = free_bytes,
    .allocate = allocate,
    .release = release,
    .poison = poison,
    .pin = pin,
    .unpin = unpin,
    .workspace = workspace,
    .submit = submit,
    .record = record,
    .wait = wait_for,
    .query = query,
    .synchronize = synchronize,
    .native_stream = native_stream,
    .stamp = stamp,
    .read_stamp = read_stamp,
};
