/* Devices, memory, streams and events on the CUDA runtime. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/context.h"
#include "backend/cuda/kernels.h"
#include "backend/sharing.h"
#include "runtime/hash.h"

static const char *cause_of(cudaError_t error) {
  if (error == cudaSuccess) return NULL;
  cudaGetLastError(); /* An error that is left would be the next launch's too. */
  return error == cudaErrorDevicesUnavailable ? SL_GPU_IS_TAKEN : cudaGetErrorString(error);
}

static const char *select_device(const sl_context *context) {
  return cause_of(cudaSetDevice(context->ordinal));
}

/* Makes a call of the runtime on the context's device. */
#define ON(context, call) \
  cause_of(cudaSetDevice((context)->ordinal) ? cudaPeekAtLastError() : (call))

/* A few multiprocessors are left to the mover's kernels and to the program's own. */
static sl_chip chip_of(const struct cudaDeviceProp *properties) {
  int all = properties->cooperativeLaunch ? properties->multiProcessorCount : 0;
  return (sl_chip){all - (int)sl_ceil_div(all, 36), (int)properties->sharedMemPerBlockOptin};
}

/* The one-stage reduction reads 0.7 of the peak on an H200. A GPU that shares the host's memory may
 * give no figure. */
static double memory_rate_of(int ordinal) {
  int kilohertz = 0, bits = 0;
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, ordinal);
  cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, ordinal);
  double peak = 2e3 * kilohertz * bits / 8;
  return peak > 0 ? 0.7 * peak : 100e9;
}

static cudaError_t describe(int ordinal, sl_gpu *gpu) {
  struct cudaDeviceProp properties;
  int kilohertz = 0, double_slowdown = 1;
  cudaError_t error = cudaGetDeviceProperties(&properties, ordinal);
  if (error) return error;
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, ordinal);
  cudaDeviceGetAttribute(&double_slowdown, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal);
  /* Cautious: 64 cores per multiprocessor, where recent chips have 128, and no tensor cores. */
  double rate = 2.0 * 64 * properties.multiProcessorCount * 1e3 * kilohertz;
  *gpu = (sl_gpu){.id = sl_hash(SL_HASH_START, &properties.uuid, sizeof properties.uuid),
                  .memory = (int64_t)properties.totalGlobalMem,
                  .single_rate = rate,
                  .double_rate = 2 * rate / (double)sl_max(double_slowdown, 2),
                  .memory_rate = memory_rate_of(ordinal),
                  .lacks_double_tiles = properties.major < 8,
                  .chip = chip_of(&properties)};
  snprintf(gpu->pci_address, sizeof gpu->pci_address, "%04x:%02x:%02x.0", properties.pciDomainID,
           properties.pciBusID, properties.pciDeviceID);
  snprintf(gpu->name, sizeof gpu->name, "%.63s", properties.name);
  return cudaSuccess;
}

static const char *list(sl_gpu gpus[SL_MAX_GPUS], int *count) {
  int driver = 0;
  *count = 0;
  if (cudaDriverGetVersion(&driver) || !driver) return "no NVIDIA driver is installed";
  int found = 0;
  cudaError_t error = cudaGetDeviceCount(&found);
  found = (int)sl_min(found, SL_MAX_GPUS);
  for (int i = 0; i < found && !error; i++) error = describe(i, &gpus[i]);
  if (!error) *count = found;
  return cause_of(error);
}

static cudaError_t create_streams(sl_context *context) {
  int low, high;
  cudaError_t error = cudaDeviceGetStreamPriorityRange(&low, &high);
  for (int s = 0; s < SL_STREAM_COUNT && !error; s++) {
    /* The ring must not wait behind a long kernel on either compute stream. */
    int priority = s == SL_UPDATE ? low : s == SL_PANEL ? (low + high) / 2 : high;
    error =
        cudaStreamCreateWithPriority(&context->streams[s].stream, cudaStreamNonBlocking, priority);
    for (int e = 0; e < SL_EVENTS_PER_STREAM && !error; e++) {
      error = cudaEventCreateWithFlags(&context->streams[s].events[e], cudaEventDisableTiming);
    }
  }
  return error ? error : cudaStreamGetId(cudaStreamLegacy, &context->incarnation);
}

static void discard(sl_context *context) {
  for (int s = 0; s <= SL_UPDATE; s++) {
    if (context->blas[s]) cublasDestroy(context->blas[s]);
  }
  for (int s = 0; s < SL_STREAM_COUNT && context->streams[s].stream; s++) {
    for (int e = 0; e < SL_EVENTS_PER_STREAM && context->streams[s].events[e]; e++) {
      cudaEventDestroy(context->streams[s].events[e]);
    }
    cudaStreamDestroy(context->streams[s].stream);
  }
  free(context);
}

static bool means_no_code(cudaError_t error) {
  return error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction ||
         error == cudaErrorUnsupportedPtxVersion || error == cudaErrorInvalidPtx ||
         error == cudaErrorJitCompilerNotFound || error == cudaErrorJitCompilationDisabled;
}

/* Without this look, a call would fail only at its first kernel, and the next would try again. */
static const char *check_code(const sl_context *context) {
  static _Thread_local char cure[200]; /* The server has a thread for each rank. */
  struct cudaFuncAttributes unused;
  cudaError_t error = cudaFuncGetAttributes(&unused, sl_cuda_empty_kernel());
  const char *cause = cause_of(error);
  if (!means_no_code(error)) return cause;
  int major = 0, minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, context->ordinal);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, context->ordinal);
  snprintf(cure, sizeof cure,
           SL_GPU_LACKS_CODE
           ". Build it with -DCMAKE_CUDA_ARCHITECTURES=%d%d, and a CUDA toolkit that has sm_%d%d",
           major, minor, major, minor);
  return cure;
}

static const char *open_gpu(int ordinal, sl_context **opened) {
  sl_context *context = calloc(1, sizeof *context);
  if (!context) return "out of host memory";
  context->ordinal = ordinal;
  const char *cause = ON(context, create_streams(context));
  if (!cause) cause = check_code(context);
  for (int s = 0; s <= SL_UPDATE && !cause; s++) {
    cublasStatus_t status = cublasCreate(&context->blas[s]);
    if (!status) status = cublasSetStream(context->blas[s], context->streams[s].stream);
    if (status) cause = cublasGetStatusString(status);
  }
  if (cause) {
    discard(context);
    return cause;
  }
  *opened = context;
  return NULL;
}

const char *scalift_cuda_open_shared(int ordinal, sl_context **context) {
  int has_pools = 0;
  const char *cause = open_gpu(ordinal, context);
  if (cause) return cause;
  cause_of(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, ordinal));
  (*context)->is_shared = true;
  (*context)->uses_pool = has_pools;
  return NULL;
}

/* A reset gives the device a new default stream, and stream ids are never reused. */
static bool is_alive(sl_context *context) {
  unsigned long long incarnation = 0;
  return !ON(context, cudaStreamGetId(cudaStreamLegacy, &incarnation)) &&
         incarnation == context->incarnation;
}

static const char *free_bytes(sl_context *context, int64_t *bytes) {
  size_t unused = 0, total = 0;
  const char *cause = ON(context, cudaMemGetInfo(&unused, &total));
  *bytes = (int64_t)unused;
  return cause;
}

static cudaError_t await_own_streams(const sl_context *context) {
  cudaError_t error = cudaSuccess;
  for (int s = 0; s < SL_STREAM_COUNT && !error; s++)
    error = cudaStreamSynchronize(context->streams[s].stream);
  return error;
}

/* Once the stream has got there, any stream may use the memory. */
static cudaError_t take_from_pool(const sl_context *context, size_t bytes, void **memory) {
  cudaStream_t stream = context->streams[SL_HOLDER].stream;
  cudaError_t error = cudaMallocAsync(memory, bytes, stream);
  return error ? error : cudaStreamSynchronize(stream);
}

/* cudaFree would wait for the work of all ranks. The last wait has the pool give the memory up. */
static cudaError_t return_to_pool(const sl_context *context, void *memory) {
  cudaStream_t stream = context->streams[SL_HOLDER].stream;
  cudaError_t error = await_own_streams(context);
  if (!error) error = cudaFreeAsync(memory, stream);
  return error ? error : cudaStreamSynchronize(stream);
}

static const char *allocate(sl_context *context, int64_t bytes, void **memory) {
  if (context->uses_pool) return ON(context, take_from_pool(context, (size_t)bytes, memory));
  return ON(context, cudaMalloc(memory, (size_t)bytes));
}

static void release(sl_context *context, void *memory) {
  ON(context, context->uses_pool ? return_to_pool(context, memory) : cudaFree(memory));
}

static const char *pin(sl_context *context, void *memory, int64_t bytes) {
  cudaError_t error = cudaSetDevice(context->ordinal);
  if (!error) error = cudaHostRegister(memory, (size_t)bytes, cudaHostRegisterPortable);
  const char *cause = cause_of(error);
  return error == cudaErrorHostMemoryAlreadyRegistered ? NULL : cause; /* Another device has it. */
}

static void unpin(sl_context *context, void *memory) { ON(context, cudaHostUnregister(memory)); }

static bool open_path(sl_context *context, int ordinal) {
  return !ON(context, cudaDeviceEnablePeerAccess(ordinal, 0));
}

static void close_path(sl_context *context, int ordinal) {
  ON(context, cudaDeviceDisablePeerAccess(ordinal));
}

static const char *workspace(sl_context *context, const sl_task *task, int64_t *bytes) {
  const char *cause = select_device(context);
  return cause ? cause : sl_cuda_solver_workspace(context, task, bytes);
}

static const char *submit(sl_context *context, sl_stream stream, const sl_task *task) {
  const char *cause = select_device(context);
  if (cause) return cause;
  cudaStream_t native = context->streams[stream].stream;
  switch (task->kernel) {
    case SL_WRITE: return cause_of(sl_cuda_write(context, stream, task));
    case SL_COPY:
    case SL_READ_BACK:
      return cause_of(cudaMemcpyAsync(task->copy.to, task->copy.from, (size_t)task->copy.bytes,
                                      cudaMemcpyDefault, native));
    case SL_SHUFFLE:
    case SL_ADD:
    case SL_FILL:
    case SL_NORMS:
    case SL_DOTS:
    case SL_SCALE:
    case SL_RANDOM:
    case SL_GATHER_ROWS:
    case SL_SCATTER_ROWS: return cause_of(sl_cuda_launch(native, task));
    case SL_PROBE: return cause_of(sl_cuda_launch_probe(native, task));
    case SL_PIVOT:
    case SL_ROOT:
    case SL_DIVIDE: return cause_of(sl_cuda_launch_on_column(native, task));
    case SL_CHOOSE_PIVOTS: return cause_of(sl_cuda_launch_choice(native, task));
    case SL_JACOBI_ANGLES:
    case SL_JACOBI_REMAINDERS: return cause_of(sl_cuda_launch_jacobi(native, task));
    case SL_GEMM_BATCH: return cause_of(sl_cuda_launch_batch(native, task));
    case SL_BLOCK_QR:
    case SL_BLOCK_PRODUCT:
    case SL_REBUILD_REFLECTORS: return cause_of(sl_cuda_launch_tsqr(native, task));
    case SL_CHASE: return cause_of(sl_cuda_launch_chase(native, task));
    case SL_APPLY_SWEEPS: return cause_of(sl_cuda_launch_sweeps(native, task));
    case SL_REDUCE_PANEL: return cause_of(sl_cuda_launch_panel(native, task));
    case SL_REDUCE_ON_CHIP: return cause_of(sl_cuda_launch_on_chip(native, task));
    case SL_MERGE:
    case SL_SECULAR_VECTORS:
    case SL_UNDO_DEFLATION: return cause_of(sl_cuda_launch_merges(native, task));
    case SL_CONVERT: return cause_of(sl_cuda_launch_convert(native, task));
    case SL_GETRF:
    case SL_HEEV:
    case SL_GEQRF:
    case SL_GESVD:
    case SL_POTRF: return sl_cuda_solver(context, task);
    default: return sl_cuda_blas(context, stream, task);
  }
}

static cudaEvent_t native_event(const sl_context *context, sl_event event) {
  return context->streams[event.stream].events[event.serial % SL_EVENTS_PER_STREAM];
}

static const char *record(sl_context *context, sl_stream stream, sl_event *event) {
  *event = (sl_event){stream, ++context->streams[stream].recorded};
  return ON(context,
            cudaEventRecord(native_event(context, *event), context->streams[stream].stream));
}

static const char *wait_for(sl_context *context, sl_stream stream, sl_event event) {
  return ON(context,
            cudaStreamWaitEvent(context->streams[stream].stream, native_event(context, event), 0));
}

static const char *query(sl_context *context, sl_event event, bool *passed) {
  cudaError_t state = cudaEventQuery(native_event(context, event));
  *passed = state == cudaSuccess;
  if (*passed) sl_cuda_free_finished_writes(context);
  return state == cudaErrorNotReady ? NULL : cause_of(state);
}

static const char *synchronize(sl_context *context, void *stream) {
  if (stream) return ON(context, cudaStreamSynchronize(stream));
  return ON(context, context->is_shared ? await_own_streams(context) : cudaDeviceSynchronize());
}

static void *native_stream(sl_context *context, sl_stream stream) {
  select_device(context);
  return context->streams[stream].stream;
}

static void stamp(sl_context *context, sl_stream stream, int number) {
  cudaEvent_t *event = &context->stamps[number];
  if (!*event) ON(context, cudaEventCreate(event));
  if (*event) ON(context, cudaEventRecord(*event, context->streams[stream].stream));
}

static bool read_stamp(sl_context *context, int number, double *seconds) {
  float milliseconds = 0;
  /* compute-sanitizer reports a time that is not ready as an error, but not a query. */
  bool known = !ON(context, cudaEventQuery(context->stamps[number])) &&
               !ON(context, cudaEventElapsedTime(&milliseconds, context->stamps[0],
                                                 context->stamps[number]));
  *seconds = 1e-3 * milliseconds;
  return known;
}

const sl_backend scalift_cuda_backend = {
    .name = "cuda",
    .list = list,
    .open = open_gpu,
    .is_alive = is_alive,
    .free_bytes = free_bytes,
    .allocate = allocate,
    .release = release,
    .pin = pin,
    .unpin = unpin,
    .open_path = open_path,
    .close_path = close_path,
    .workspace = workspace,
    .submit = submit,
    .record = record,
    .wait = wait_for,
    .query = query,
    .synchronize = synchronize,
    .native_stream = native_stream,
    .stamp = stamp,
    .read_stamp = read_stamp,
    .open_range = nvtxRangeStartA,
    .close_range = nvtxRangeEnd,
};
