/* A CUDA module that is the host back end in disguise, for routing and faults without a GPU.
 *
 *   CUDA_VISIBLE_DEVICES  the GPUs, a digit each, which count only those in $MOCK_ROOT/dev
 *   MOCK_RATE             their flops per second, with commas; the last holds for the rest
 *   MOCK_DELAY            seconds that each product takes on top
 *   MOCK_FAIL_AT          the product that fails, from 1
 *   MOCK_DIES_AT          the product at which the process ends
 *   MOCK_NO_COOPERATION   if set, the GPU cannot start a kernel's blocks together
 *   MOCK_DIVERGES         if set, the eigensolver says that it failed
 *   MOCK_GIVES_NAN        if set, its values are NaN
 *   MOCK_LARGEST_HEEV     the largest n that it takes
 *   MOCK_HEEV_LOG         a file that gets the n of each problem whose workspace is asked for
 *   MOCK_HEEV_GATE        one that gets the n of each that starts, which then waits for a file go.N
 *   MOCK_DISORDERS        if set, it swaps two pairs of a double precision problem
 *   MOCK_STRETCHES        if set, its first vector is a little too long
 *   MOCK_SPOILS           U, VH or values, and in how many double SVDs they are slightly wrong
 *   MOCK_MOVES_NAN        if set, an element that is spoilt on its way becomes NaN
 *   MOCK_CLOSED           if set, no device can be opened
 *   MOCK_LACKS_CODE       if set, none has code that it can run
 *   MOCK_ROOM_TO_OPEN     the free bytes without which none can
 *   MOCK_EXCLUSIVE        if set, a device is open to one process at a time
 *   MOCK_SEALED           if set, only its tasks can touch its memory: see sealed.h
 *   MOCK_STUCK_IN         open, product or event: see is_stuck_in
 *   MOCK_START_GATE       a file, without which the devices are not listed; or the seconds it takes
 *   MOCK_OPEN_LOG         a file that gets a line for each device that is tried
 *   MOCK_START_LOG        one that gets a line each time that the devices are listed
 *   MOCK_LOOK_LOG         one that gets a line for each look at the free memory
 *   MOCK_TASK_LOG         one that gets the name of each task
 *   MOCK_PATH_LOG         one that gets a line when a path between two is opened or closed
 */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../variables.h"
#include "backend/host/host.h"
#include "backend/sharing.h"
#include "comm/ring.h"
#include "driver.h"
#include "faults.h"
#include "sealed.h"

enum { MOST_CONTEXTS = 256 };

static int last_opened;
static const char out_of_memory[] = "the mock is out of memory", refusal[] = "the mock says \"no\"";

static struct {
  sl_context *context;
  int ordinal, resets;
  bool is_shared;
} opened[MOST_CONTEXTS];
static int opened_count;
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

static void log_to(const char *variable, const char *format, ...) {
  const char *path = getenv(variable);
  FILE *log = path ? fopen(path, "a") : NULL;
  if (!log) return;
  va_list values;
  va_start(values, format);
  vfprintf(log, format, values);
  va_end(values);
  fclose(log);
}

/* CUDA numbers the devices that a cgroup allows from 0. */
static int number_on_node(int digit) {
  for (int number = 0, allowed = 0; number < 10 && getenv("MOCK_ROOT"); number++) {
    char path[256];
    snprintf(path, sizeof path, "%s/dev/nvidia%d", variable_or("MOCK_ROOT", ""), number);
    if (access(path, F_OK) == 0 && allowed++ == digit) return number;
  }
  return digit;
}

static int describe(sl_gpu gpus[SL_MAX_GPUS]) {
  int count = 0;
  for (const char *c = variable_or("CUDA_VISIBLE_DEVICES", "0"); *c; c++) {
    if (*c == ',') continue;
    if (count == SL_MAX_GPUS) abort();
    int number = number_on_node(*c - '0');
    char *next;
    double rate = strtod(variable_or("MOCK_RATE", "30e12"), &next);
    for (int i = 0; i < number && *next; i++) rate = strtod(next + 1, &next);
    gpus[count] = (sl_gpu){(uint64_t)number + '0',
                           INT64_C(80) << 30,
                           rate,
                           rate,
                           .memory_rate = 3.4e12,
                           .pci_address = "0000:00:00.0",
                           "Mock",
                           getenv("MOCK_NO_COOPERATION") ? (sl_chip){0} : SL_HOST_CHIP};
    gpus[count++].pci_address[6] = (char)('0' + number);
  }
  return count;
}

static _Atomic bool is_starting;

/* As with CUDA's libraries, an exit in the middle of the start is fatal. */
static void tear_down(void) {
  if (is_starting) abort();
}

static void pass_gate(const char *gate) {
  is_starting = true;
  atexit(tear_down);
  unsigned seconds = (unsigned)strtoul(gate, NULL, 10);
  sleep(seconds);
  while (seconds == 0 && access(gate, F_OK) != 0) usleep(1000);
  is_starting = false;
}

static const char *list(sl_gpu gpus[SL_MAX_GPUS], int *count) {
  const char *gate = getenv("MOCK_START_GATE");
  log_to("MOCK_START_LOG", "started\n");
  if (gate) pass_gate(gate);
  *count = describe(gpus);
  return *count ? NULL : "the mock shows no device";
}

/* The first step of that kind makes the file `stuck`, and ends once there is a file `released`. */
static bool is_stuck_in(const char *step) {
  static atomic_flag has_stuck = ATOMIC_FLAG_INIT;
  if (strcmp(variable_or("MOCK_STUCK_IN", ""), step) != 0 || atomic_flag_test_and_set(&has_stuck))
    return false;
  close(creat("stuck", 0600));
  return true;
}

static bool is_released(void) { return access("released", F_OK) == 0; }

static void await_release(void) {
  while (!is_released()) usleep(1000);
}

/* The context whose work on the device has not ended. */
static sl_context *_Atomic busy;

/* Like a GPU in that mode, a lock of this kind belongs to a process and ends with it. */
static bool takes_exclusively(char digit) {
  char path[] = {'g', 'p', 'u', digit, 0};
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0) return true;
  close(file);
  return false;
}

static const char *make_context(int ordinal, bool is_shared, sl_context **context) {
  const char *cause = sl_host_backend.open(last_opened = ordinal, context);
  if (cause) return cause;
  if (opened_count == MOST_CONTEXTS) abort();
  mock_set_device(ordinal);
  opened[opened_count].context = *context;
  opened[opened_count].ordinal = ordinal;
  opened[opened_count].is_shared = is_shared;
  opened[opened_count++].resets = mock_count_of_resets();
  return NULL;
}

static const char *open_context(int ordinal, bool is_shared, sl_context **context) {
  if (mock_fails(SET_UP)) return out_of_memory;
  sl_gpu gpus[SL_MAX_GPUS] = {{0}};
  describe(gpus);
  log_to("MOCK_OPEN_LOG", "%c\n", (char)gpus[ordinal].id);
  if (getenv("MOCK_CLOSED")) return refusal;
  if (getenv("MOCK_LACKS_CODE")) return SL_GPU_LACKS_CODE ". The mock has a cure";
  if (mock_draw_on_memory(0) < strtoll(variable_or("MOCK_ROOM_TO_OPEN", "0"), NULL, 10))
    return out_of_memory;
  if (getenv("MOCK_EXCLUSIVE") && !takes_exclusively((char)gpus[ordinal].id))
    return SL_GPU_IS_TAKEN;
  if (is_stuck_in("open")) await_release();
  pthread_mutex_lock(&opening);
  const char *cause = make_context(ordinal, is_shared, context);
  pthread_mutex_unlock(&opening);
  return cause;
}

static const char *open_gpu(int ordinal, sl_context **context) {
  return open_context(ordinal, false, context);
}

const char *scalift_cuda_open_shared(int ordinal, sl_context **context) {
  return open_context(ordinal, true, context);
}

static int index_of(const sl_context *context) {
  int i = 0;
  while (opened[i].context != context) i++;
  return i;
}

/* As cudaFree and cudaDeviceSynchronize do, unless the context is a shared one. */
static void wait_for_device(const sl_context *context) {
  if (busy == context || (busy && !opened[index_of(context)].is_shared)) await_release();
}

static bool is_alive(sl_context *context) {
  return opened[index_of(context)].resets == mock_count_of_resets();
}

static bool open_path(sl_context *context, int ordinal) {
  log_to("MOCK_PATH_LOG", "open %d %d\n", opened[index_of(context)].ordinal, ordinal);
  return true;
}

static void close_path(sl_context *context, int ordinal) {
  log_to("MOCK_PATH_LOG", "close %d %d\n", opened[index_of(context)].ordinal, ordinal);
}

static const char *free_bytes(sl_context *context, int64_t *bytes) {
  (void)context;
  *bytes = mock_draw_on_memory(0);
  log_to("MOCK_LOOK_LOG", "looked\n");
  return mock_fails(SET_UP) ? refusal : NULL;
}

static const char *allocate(sl_context *context, int64_t bytes, void **memory) {
  if (mock_fails(SET_UP) || mock_draw_on_memory(bytes) < 0) return out_of_memory;
  const char *cause = sl_host_backend.allocate(context, bytes, memory);
  if (cause) return cause;
  mock_note_block(*memory, bytes, last_opened);
  mock_fault_state.live_blocks++;
  return NULL;
}

static void release(sl_context *context, void *memory) {
  wait_for_device(context);
  mock_draw_on_memory(-mock_note_block(memory, 0, 0));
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

FALLIBLE(ANYTHING, record, (sl_context * context, sl_stream stream, sl_event *event), context,
         stream, event)
FALLIBLE(ANYTHING, wait, (sl_context * context, sl_stream stream, sl_event event), context, stream,
         event)

static const char *synchronize(sl_context *context, void *stream) {
  wait_for_device(context);
  return mock_fails(ANYTHING) ? refusal : sl_host_backend.synchronize(context, stream);
}

static const char *workspace(sl_context *context, const sl_task *task, int64_t *bytes) {
  long largest = strtol(variable_or("MOCK_LARGEST_HEEV", "1000000"), NULL, 10);
  if (task->kernel == SL_HEEV) log_to("MOCK_HEEV_LOG", "%d\n", (int)task->spectrum.A.rows);
  if (mock_fails(COMPUTE) || (task->kernel == SL_HEEV && task->spectrum.A.rows > largest))
    return refusal;
  return sl_host_backend.workspace(context, task, bytes);
}

static void swap_doubles(double *x, double *y, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    double kept = x[i];
    x[i] = y[i];
    y[i] = kept;
  }
}

static void spoil_svd(const sl_spectrum_task *task) {
  static long spoiled;
  const char *how = getenv("MOCK_SPOILS");
  if (!how || spoiled++ >= strtol(strchr(how, ' '), NULL, 10)) return;
  *(double *)(*how == 'U' ? task->U.data : *how == 'V' ? task->VH.data : task->values) += 1e-9;
}

static void spoil_eigenpairs(const sl_spectrum_task *task) {
  double *Z = (double *)task->A.data, *values = task->values;
  for (int64_t i = 0; i < task->A.rows && getenv("MOCK_STRETCHES"); i++) Z[i] *= 1 + 1e-6;
  for (int64_t i = 0; i < task->A.rows && getenv("MOCK_GIVES_NAN"); i++) values[i] = NAN;
  if (getenv("MOCK_DIVERGES")) *task->info = 1;
  if (getenv("MOCK_DISORDERS")) {
    swap_doubles(values, values + 2, 1);
    swap_doubles(Z, Z + 2 * task->A.ld, task->A.rows);
  }
}

static void spoil_doubles(double *first, int64_t rows, int64_t cols, int64_t ld) {
  double largest = 0;
  for (int64_t e = 0; e < rows * cols; e++)
    largest = fmax(largest, fabs(first[e % rows + e / rows * ld]));
  int corner = mock_fault_state.corner;
  first[corner == 1 ? rows - 1 : corner == 2 ? (cols - 1) * ld : 0] += 1e-6 * largest;
}

static bool is_due(mock_spoilable kind) {
  mock_faults *state = &mock_fault_state;
  return state->spoilt == kind && state->tasks_until_spoilt > 0 && --state->tasks_until_spoilt == 0;
}

/* Spoils a chunk's first element in the band, since no other is moved. */
static void spoil_chunk(const sl_shuffle_task *task, sl_side side) {
  const sl_chunk *chunk = task->chunks;
  double *packed = (double *)(task->packed + chunk->offset), *first = NULL, largest = 0;
  for (int64_t e = 0, rows = chunk->rows.count; e < rows * chunk->cols.count; e++) {
    sl_position i = sl_position_of(&chunk->rows, e % rows),
                j = sl_position_of(&chunk->cols, e / rows);
    if (i.global - j.global < task->band.low || i.global - j.global > task->band.high) continue;
    int64_t at = task->pulled.transposed ? j.pulled + i.pulled * task->pulled.ld
                                         : i.pulled + j.pulled * task->pulled.ld;
    double *element = side == SL_PACKED ? &packed[e] : (double *)task->pulled.data + at;
    if (!first) first = element;
    largest = fmax(largest, fabs(*element));
  }
  if (first) *first += getenv("MOCK_MOVES_NAN") ? NAN : 1e-6 * largest;
}

static void spoil_result(const sl_task *task) {
  sl_block C = sl_output_of(task);
  if (task->kernel == SL_GESVD && task->spectrum.wants_vectors) C = task->spectrum.U;
  if (task->kernel == SL_GEMM_BATCH) {
    const sl_batch_item *item = task->batch.items;
    spoil_doubles(item->c, item->m, item->n, item->ldc);
  } else if (sl_is_spectrum(task->kernel) && !task->spectrum.wants_vectors) {
    spoil_doubles(task->spectrum.values, C.cols, 1, C.cols);
  } else {
    spoil_doubles((double *)C.data, C.rows, C.cols, C.ld);
  }
}

static bool is_aligned(sl_block A) {
  return (uintptr_t)A.data % (uintptr_t)sl_size_of(A.type) == 0;
}

static bool has_aligned_operands(const sl_task *task) {
  if (!is_aligned(sl_output_of(task))) return false;
  if (sl_is_level_3(task->kernel) && !is_aligned(sl_first_factor_of(task))) return false;
  if (task->kernel == SL_GEMM) return is_aligned(task->gemm.B);
  if (sl_is_rank_update(task->kernel)) return is_aligned(task->rank_update.B);
  if (task->kernel == SL_GESVD)
    return is_aligned(task->spectrum.U) && is_aligned(task->spectrum.VH);
  return true;
}

/* What CUDA's own libraries are known to get wrong. */
static void imitate_vendor(const sl_task *task) {
  sl_block A = sl_output_of(task);
  if (task->kernel == SL_HEEV && A.ld != A.rows)
    memset(A.data, 0, (size_t)(A.rows * sl_size_of(A.type)));
  for (int64_t e = 0; e < A.rows * A.cols && (task->kernel == SL_GETRF); e++) {
    int64_t at = e % A.rows + e / A.rows * A.ld;
    if (isnan(sl_element(A.type, A.data, at).re)) sl_set_element(A.type, A.data, at, SL_ONE);
  }
  if (task->kernel == SL_GETRF && (A.cols - 1) * A.ld > INT32_MAX) abort();
  if (sl_kernels[task->kernel].is_long && !has_aligned_operands(task)) abort();
}

/* The first poll of an event is a step. How many follow depends on timing, and a sweep that counted
 * them could pass over the steps behind them. */
static const char *query(sl_context *context, sl_event event, bool *passed) {
  *passed = false;
  bool computes = event.stream == SL_PANEL || event.stream == SL_UPDATE;
  if (busy == context && computes && !is_released()) return NULL;
  static _Thread_local uint64_t polled[SL_STREAM_COUNT];
  bool is_first = polled[event.stream] != event.serial;
  polled[event.stream] = event.serial;
  return is_first && mock_fails(ANYTHING) ? refusal : sl_host_backend.query(context, event, passed);
}

static void pass_eigensolvers_gate(int n) {
  char gate[32];
  snprintf(gate, sizeof gate, "go.%d", n);
  log_to("MOCK_HEEV_GATE", "%d\n", n);
  while (access(gate, F_OK) != 0) usleep(1000);
}

static void delay(sl_context *context, const sl_task *task) {
  if (task->kernel == SL_HEEV && getenv("MOCK_HEEV_GATE"))
    pass_eigensolvers_gate((int)task->spectrum.A.rows);
  if (task->kernel == SL_GEMM && is_stuck_in("event")) busy = context;
  if (task->kernel == SL_GEMM && is_stuck_in("product")) await_release();
  if (task->kernel == SL_GEMM && getenv("MOCK_DELAY"))
    usleep((useconds_t)(1e6 * strtod(variable_or("MOCK_DELAY", ""), NULL)));
}

static const char *submit(sl_context *context, sl_stream stream, const sl_task *task) {
  static long products;
  log_to("MOCK_TASK_LOG", "%s\n", sl_kernels[task->kernel].name);
  if (task->kernel == SL_GEMM && ++products == strtol(variable_or("MOCK_FAIL_AT", "0"), NULL, 10))
    return refusal;
  if (task->kernel == SL_GEMM && products == strtol(variable_or("MOCK_DIES_AT", "0"), NULL, 10))
    _exit(1);
  delay(context, task);
  if (mock_fails(returns_a_result(stream, task) ? ANYTHING : COMPUTE)) return refusal;
  bool is_shuffle = task->kernel == SL_SHUFFLE;
  if (is_shuffle && task->shuffle.from == SL_PACKED && is_due(MOVE_IN))
    spoil_chunk(&task->shuffle, SL_PACKED);
  if (!getenv("SCALIFT_TEST_STREAM_SEED"))
    imitate_vendor(task); /* A queued task has no data yet. */
  const char *cause = sl_host_backend.submit(context, stream, task);
  if (is_shuffle && task->shuffle.to == SL_PACKED && is_due(MOVE_OUT))
    spoil_chunk(&task->shuffle, SL_PACKED);
  if (is_shuffle && task->shuffle.from == SL_HELD && task->shuffle.to == SL_PULLED &&
      is_due(MOVE_IN))
    spoil_chunk(&task->shuffle, SL_PULLED);
  if (sl_kernels[task->kernel].is_long && is_due(VENDOR_ROUTINE)) spoil_result(task);
  if (task->kernel == SL_GESVD) spoil_svd(&task->spectrum);
  if (task->kernel == SL_HEEV) spoil_eigenpairs(&task->spectrum);
  return cause;
}

__attribute__((visibility("default"))) sl_backend mock_backend __asm__("scalift_cuda_backend");

__attribute__((constructor)) static void disguise(void) {
  mock_backend = sl_host_backend;
  mock_backend.list = list;
  mock_backend.open = open_gpu;
  mock_backend.is_alive = is_alive;
  mock_backend.open_path = open_path;
  mock_backend.close_path = close_path;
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
  if (getenv("MOCK_SEALED")) mock_seal_memory(&mock_backend);
}
