#include <math.h>

#include "backend/device.h"
#include "runtime/clock.h"
#include "runtime/report.h"

static const char *const stream_names[SL_STREAM_COUNT] = {
    "panels", "updates", "uploads", "unpacking", "packing", "downloads", "own arrays"};

static int first_stamp(int64_t span) { return 1 + 2 * (int)(span % SL_SPANS); }

void sl_start_stopwatch(sl_device *device) {
  sl_stopwatch *watch = &device->watch;
  watch->opened = watch->read = 0;
  for (int i = 0; i < SL_PHASE_COUNT; i++) watch->seconds[i] = watch->counted_until[i] = 0;
  /* A stamp is a call of the driver, for which the ranks of a server take turns. */
  if (device->backend->borrow && !sl_has_report() && !sl_has_timeline()) return;
  device->backend->stamp(device->context, SL_HOLDER, 0);
  watch->origin = sl_now();
}

static void read_spans(sl_device *device) {
  sl_stopwatch *watch = &device->watch;
  for (double start, end; watch->read < watch->opened; watch->read++) {
    int first = first_stamp(watch->read);
    const sl_timed_span *span = &watch->spans[watch->read % SL_SPANS];
    if (!span->is_closed || !device->backend->read_stamp(device->context, first + 1, &end) ||
        !device->backend->read_stamp(device->context, first, &start))
      return;
    /* Time in which two streams are busy counts once. */
    double *until = &watch->counted_until[span->phase];
    watch->seconds[span->phase] += fmax(end - fmax(start, *until), 0);
    *until = fmax(*until, end);
    sl_draw_span((sl_track){stream_names[span->stream], device->number}, span->name,
                 watch->origin + start, watch->origin + end);
  }
}

void sl_stop_stopwatch(sl_device *device) {
  for (sl_stream stream = 0; stream < SL_STREAM_COUNT; stream++) sl_end_run(device, stream);
  read_spans(device);
  device->watch.origin = 0;
}

uint64_t sl_open_range(const sl_device *device, const char *name) {
  return device->backend->open_range ? device->backend->open_range(name) : 0;
}

void sl_close_range(const sl_device *device, uint64_t range) {
  if (device->backend->close_range) device->backend->close_range(range);
}

sl_span sl_open_span(sl_device *device, sl_stream stream, sl_phase phase, const char *name) {
  sl_stopwatch *watch = &device->watch;
  sl_end_run(device, stream);
  if (watch->opened - watch->read == SL_SPANS) read_spans(device);
  /* A host that is so far ahead leaves the span out, and does not wait. */
  bool is_timed = watch->origin > 0 && watch->opened - watch->read < SL_SPANS;
  sl_span span = {is_timed ? watch->opened++ : -1, sl_open_range(device, sl_phase_names[phase])};
  if (!is_timed) return span;
  watch->spans[span.number % SL_SPANS] = (sl_timed_span){name, stream, .phase = phase};
  device->backend->stamp(device->context, stream, first_stamp(span.number));
  return span;
}

void sl_close_span(sl_device *device, sl_span span) {
  sl_close_range(device, span.range);
  if (span.number < 0) return;
  sl_timed_span *timed = &device->watch.spans[span.number % SL_SPANS];
  device->backend->stamp(device->context, timed->stream, first_stamp(span.number) + 1);
  timed->is_closed = true;
}

void sl_continue_run(sl_device *device, sl_stream stream) {
  sl_stopwatch *watch = &device->watch;
  if (watch->has_run[stream] || watch->origin == 0) return;
  watch->runs[stream] = sl_open_span(device, stream, SL_COMPUTING, sl_phase_names[SL_COMPUTING]);
  watch->has_run[stream] = true;
}

void sl_end_run(sl_device *device, sl_stream stream) {
  sl_stopwatch *watch = &device->watch;
  if (watch->has_run[stream]) sl_close_span(device, watch->runs[stream]);
  watch->has_run[stream] = false;
}
