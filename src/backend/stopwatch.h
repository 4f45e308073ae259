/* How long a device is busy, by its own clock. */
#pragma once

#include "backend/backend.h"
#include "runtime/timeline.h"

enum { SL_SPANS = SL_STAMPS / 2 };

typedef struct {
  const char *name;
  sl_stream stream;
  sl_phase phase;
  bool is_closed;
} sl_timed_span;

/* The work that is queued on a stream between sl_open_span and sl_close_span. */
typedef struct {
  int64_t number; /* -1 if it is not timed. */
  uint64_t range;
} sl_span;

typedef struct {
  double origin; /* Stamp 0, on the host's clock. It is 0 while the watch stands. */
  int64_t opened, read;
  sl_timed_span spans[SL_SPANS];
  sl_span runs[SL_STREAM_COUNT];
  bool has_run[SL_STREAM_COUNT];
  double seconds[SL_PHASE_COUNT], counted_until[SL_PHASE_COUNT];
} sl_stopwatch;

typedef struct sl_device sl_device;

void sl_start_stopwatch(sl_device *device);
/* When the device is idle. */
void sl_stop_stopwatch(sl_device *device);

/* Spans may nest: the mover opens its own within an exchange. */
sl_span sl_open_span(sl_device *device, sl_stream stream, sl_phase phase, const char *name);
void sl_close_span(sl_device *device, sl_span span);

/* A stamp costs as much as a launch, so tasks that follow one another on a stream share a span of
 * computing. Such a run must end before its stream waits, or is waited for. */
void sl_continue_run(sl_device *device, sl_stream stream);
void sl_end_run(sl_device *device, sl_stream stream);

/* Only the vendor's profiler sees these ranges. */
uint64_t sl_open_range(const sl_device *device, const char *name);
void sl_close_range(const sl_device *device, uint64_t range);
