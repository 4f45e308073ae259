/* The table that a back end fills. Functions that can fail return NULL, or else the cause. */
#pragma once

#include <stddef.h>

#include "backend/task.h"

typedef enum {
  SL_PANEL,    /* The critical path: panels, and messages between leaders. */
  SL_UPDATE,   /* The bulk of the flops. */
  SL_UPLOAD,   /* Ring to device. */
  SL_UNPACK,   /* Uploaded chunks to their places. */
  SL_PACK,     /* Results into chunks. */
  SL_DOWNLOAD, /* Device to ring. */
  SL_HOLDER,   /* Chunks of the caller's own device arrays. */
  SL_STREAM_COUNT
} sl_stream;

/* A point in a stream. It is never freed, and all zeros is a point that has passed. */
typedef struct {
  sl_stream stream;
  uint64_t serial;
} sl_event;

enum { SL_MAX_GPUS = 16, SL_STAMPS = 1025 };

typedef struct {
  uint64_t id; /* A hash of the UUID. */
  int64_t memory;
  double single_rate, double_rate; /* Flops per second in a large product. */
  double memory_rate;              /* Bytes per second, in a kernel that memory bounds. */
  bool lacks_double_tiles;         /* The GPU's tensor cores take no double precision. */
  char pci_address[16];            /* As the kernel spells it: 0000:3b:00.0. */
  char name[64];
  sl_chip chip;
} sl_gpu;

typedef struct sl_context sl_context;

/* Memory that another process is to map. No copy crosses from one of its pieces to the next. */
typedef struct {
  void *memory;
  int64_t bytes, piece_bytes;
} sl_shared_memory;

typedef struct {
  char *start;
  int64_t bytes;
} sl_range;

/* All of a call's memory on a device that other processes share. */
enum { SL_STAGING, SL_WORK, SL_LOAN_BLOCKS };
typedef struct {
  sl_range blocks[SL_LOAN_BLOCKS];
} sl_loan;

typedef struct {
  const char *name;
  /* The devices that this process sees. It creates no context. */
  const char *(*list)(sl_gpu gpus[SL_MAX_GPUS], int *count);
  const char *(*open)(int ordinal, sl_context **context);
  /* False once the program has reset the device, and with it all that the context had. */
  bool (*is_alive)(sl_context *context);

  /* The memory that no process has taken. */
  const char *(*free_bytes)(sl_context *context, int64_t *bytes);
  const char *(*allocate)(sl_context *context, int64_t bytes, void **memory);
  void (*release)(sl_context *context, void *memory);
  /* In place of `allocate` and `release`, where processes take turns with the device's memory.
   * `borrow` waits until the blocks' bytes are free, and sets their starts. */
  const char *(*borrow)(sl_context *context, sl_loan *loan);
  void (*give_back)(sl_context *context);
  /* Optional. In a test mode, fills working memory with NaN, so that an early read shows. */
  void (*poison)(sl_context *context, void *memory, int64_t bytes);
  /* Makes host memory fit for asynchronous copies, to any device. */
  const char *(*pin)(sl_context *context, void *memory, int64_t bytes);
  /* In place of `pin`, where another process drives the device. */
  const char *(*share)(sl_context *context, sl_shared_memory shared);
  /* Undoes either, if it has not been undone. */
  void (*unpin)(sl_context *context, void *memory);

  /* Lets copies to that device go straight there, if there is such a path. Returns whether it was
   * closed until now. Optional, with the next. */
  bool (*open_path)(sl_context *context, int ordinal);
  void (*close_path)(sl_context *context, int ordinal);

  /* The `work_bytes` that a task needs. Sets up the vendor library for it, too. */
  const char *(*workspace)(sl_context *context, const sl_task *task, int64_t *bytes);
  const char *(*submit)(sl_context *context, sl_stream stream, const sl_task *task);
  const char *(*record)(sl_context *context, sl_stream stream, sl_event *event);
  const char *(*wait)(sl_context *context, sl_stream stream, sl_event event);
  const char *(*query)(sl_context *context, sl_event event, bool *passed);
  /* Optional, where polls are costly. It may sleep until the event has passed. */
  const char *(*await)(sl_context *context, sl_event event);
  /* Waits for a stream of the program's. For NULL, waits for all work on the device. */
  const char *(*synchronize)(sl_context *context, void *native_stream);
  /* The vendor's own handle of a stream, with the device made current. */
  void *(*native_stream)(sl_context *context, sl_stream stream);

  /* Notes under a number below SL_STAMPS when the stream gets this far. A stamp that fails is only
   * missing. */
  void (*stamp)(sl_context *context, sl_stream stream, int number);
  /* The seconds from stamp 0 to that one. False if the stream has not got there. */
  bool (*read_stamp)(sl_context *context, int number, double *seconds);
  /* Ranges for the vendor's profiler. They may overlap. Optional. */
  uint64_t (*open_range)(const char *name);
  void (*close_range)(uint64_t range);
} sl_backend;

/* What the CUDA module exports. */
__attribute__((visibility("default"))) extern const sl_backend scalift_cuda_backend;
