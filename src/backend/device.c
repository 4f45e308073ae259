#include "backend/device.h"

#include <inttypes.h>

#include "backend/sharing.h"
#include "runtime/clock.h"

/* All copies of each GPU and of the host, and then an empty entry. */
static sl_device devices[(SL_MAX_GPUS + 1) * SL_MAX_GPUS + 1];

/* The device's entry, or the first empty one. */
static sl_device *entry_for(const sl_backend *backend, int ordinal, int copy) {
  sl_device *device = devices;
  while (device->backend &&
         (device->backend != backend || device->ordinal != ordinal || device->copy != copy))
    device++;
  return device;
}

static void enter(const sl_backend *backend, int ordinal, int copy, sl_context *context) {
  sl_device *device = entry_for(backend, ordinal, copy);
  *device = (sl_device){.backend = backend,
                        .context = context,
                        .ordinal = ordinal,
                        .copy = copy,
                        .number = (int)(device - devices) + 1};
}

void sl_adopt_device(const sl_backend *backend, int ordinal, sl_context *context) {
  enter(backend, ordinal, 0, context);
}

sl_device *sl_open_copy_of_device(const sl_backend *backend, int ordinal, int copy,
                                  sl_problem *problem) {
  sl_device *device = entry_for(backend, ordinal, copy);
  if (!device->backend || !backend->is_alive(device->context)) {
    sl_context *context;
    const char *cause = backend->open(ordinal, &context);
    if (cause) {
      sl_fail(problem, SL_NO_GPU, "cannot open %s device %d: %s", backend->name, ordinal, cause);
      return NULL;
    }
    enter(backend, ordinal, copy, context);
  }
  device->problem.reason = SL_NO_PROBLEM;
  return device;
}

sl_device *sl_open_device(const sl_backend *backend, int ordinal, sl_problem *problem) {
  return sl_open_copy_of_device(backend, ordinal, 0, problem);
}

int sl_opened_ordinal(const sl_backend *backend) {
  for (const sl_device *device = devices; device->backend; device++) {
    if (device->backend == backend) return device->ordinal;
  }
  return -1;
}

bool sl_device_check(sl_device *device, const char *what, const char *cause) {
  return !cause || sl_fail(&device->problem, SL_BACKEND_FAILED, "%s: %s", what, cause);
}

void sl_open_path(sl_device *from, const sl_device *to) {
  bool may = from->backend->open_path && from->ordinal != to->ordinal;
  if (may && from->backend->open_path(from->context, to->ordinal))
    from->opened_paths |= 1U << to->ordinal;
}

void sl_close_paths(sl_device *device) {
  for (int ordinal = 0; ordinal < SL_MAX_GPUS; ordinal++) {
    if (device->opened_paths >> ordinal & 1) device->backend->close_path(device->context, ordinal);
  }
  device->opened_paths = 0;
}

static void *fail_for_memory(sl_device *device, int64_t bytes, const char *cause) {
  sl_fail(&device->problem, SL_NO_MEMORY, "cannot allocate %" PRId64 " bytes: %s", bytes, cause);
  return NULL;
}

void *sl_allocate(sl_device *device, int64_t bytes) {
  void *memory = NULL;
  const char *cause = device->backend->allocate(device->context, sl_max(bytes, 1), &memory);
  return cause ? fail_for_memory(device, bytes, cause) : memory;
}

void sl_release(sl_device *device, void *memory) {
  if (memory) device->backend->release(device->context, memory);
}

static int64_t free_bytes(sl_device *device) {
  int64_t bytes = 0;
  sl_device_check(device, "free memory", device->backend->free_bytes(device->context, &bytes));
  return bytes;
}

int64_t sl_room_on(sl_device *device) {
  int64_t unused = free_bytes(device) + (device->spare.memory ? device->spare.bytes : 0);
  return sl_max(unused - SL_HEADROOM_BYTES, sl_min(unused / 2, SL_MOST_SPARE_BYTES));
}

/* The host grants more than it has, so this looks first. It looks again because another process may
 * have allocated at the same moment. */
static void *allocate_with_headroom(sl_device *device, int64_t bytes) {
  int64_t room = sl_room_on(device);
  void *memory = bytes <= room ? sl_allocate(device, bytes) : NULL;
  if (memory && free_bytes(device) >= SL_HEADROOM_BYTES / 2) return memory;
  sl_release(device, memory);
  sl_fail(&device->problem, SL_NO_MEMORY,
          "the call needs %" PRId64 " bytes, and there was room for %" PRId64, bytes, room);
  return NULL;
}

void sl_require_staging(sl_device *device, int64_t bytes) {
  device->staging_bytes = bytes;
  if (!device->staging && !device->backend->borrow) device->staging = sl_allocate(device, bytes);
}

void *sl_require_scratch(sl_device *device, int64_t bytes) {
  if (device->scratch.memory && bytes <= device->scratch.bytes) return device->scratch.memory;
  sl_release(device, device->scratch.memory);
  device->scratch.bytes = bytes;
  return device->scratch.memory = sl_allocate(device, bytes);
}

static void *take_loan(sl_device *device, int64_t bytes) {
  sl_loan loan = {{[SL_STAGING].bytes = device->staging_bytes, [SL_WORK].bytes = sl_max(bytes, 1)}};
  const char *cause = device->backend->borrow(device->context, &loan);
  if (cause) return fail_for_memory(device, bytes, cause);
  device->staging = loan.blocks[SL_STAGING].start;
  return loan.blocks[SL_WORK].start;
}

static bool is_worth_keeping(sl_device *device, int64_t bytes) {
  return bytes <= SL_MOST_SPARE_BYTES ||
         (bytes <= SL_MOST_SPARE_IN_PLENTY && bytes <= free_bytes(device) / SL_PLENTY);
}

static void *borrow_now(sl_device *device, int64_t bytes) {
  if (device->backend->borrow) return take_loan(device, bytes);
  if (device->spare.memory && bytes <= device->spare.bytes) return device->spare.memory;
  sl_release(device, device->spare.memory);
  device->spare.memory = NULL;
  void *memory =
      (bytes <= SL_MOST_SPARE_BYTES ? sl_allocate : allocate_with_headroom)(device, bytes);
  device->spare.memory = memory && is_worth_keeping(device, bytes) ? memory : NULL;
  device->spare.bytes = bytes;
  return memory;
}

/* Returns whether room has come. A process waits in vain only once. */
static bool await_room(sl_device *device, int64_t bytes, double seconds) {
  static bool has_waited_in_vain;
  if (seconds == 0 || has_waited_in_vain || device->problem.reason != SL_NO_MEMORY) return false;
  sl_problem lack = device->problem;
  device->problem = (sl_problem){0};
  bool must_wait = sl_room_on(device) < bytes;
  for (double end = sl_now() + seconds; must_wait && !has_waited_in_vain;) {
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    if (sl_room_on(device) >= bytes) return true;
    has_waited_in_vain = sl_now() > end;
  }
  device->problem = lack;
  return false;
}

void *sl_borrow(sl_device *device, int64_t bytes, double seconds) {
  void *memory = borrow_now(device, bytes);
  while (!memory && await_room(device, bytes, seconds)) memory = borrow_now(device, bytes);
  return memory;
}

void sl_give_back(sl_device *device, void *memory) {
  if (device->backend->give_back) {
    device->backend->give_back(device->context);
    device->staging = NULL;
  } else if (memory != device->spare.memory) {
    sl_release(device, memory);
  }
}

void sl_trim_devices(void *ring) {
  for (sl_device *device = devices; device->backend; device++) {
    if (!device->backend->is_alive(device->context)) continue;
    void **kept[] = {&device->spare.memory, &device->scratch.memory, &device->staging,
                     &device->pieces};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
      sl_release(device, *kept[i]);
      *kept[i] = NULL;
    }
    if (!ring || !device->ring_pinned) continue;
    device->backend->unpin(device->context, ring);
    device->ring_pinned = false;
  }
}

int64_t sl_workspace(sl_device *device, const sl_task *task) {
  int64_t bytes = 0;
  sl_device_check(device, sl_kernels[task->kernel].name,
                  device->backend->workspace(device->context, task, &bytes));
  return bytes;
}

/* A timeline shows each task, but for copies and the holder's short ones. */
static bool is_drawn(sl_stream stream, sl_kernel kernel) {
  return sl_has_timeline() &&
         (sl_kernels[kernel].is_long || (!sl_is_copy(kernel) && stream != SL_HOLDER));
}

void sl_submit(sl_device *device, sl_stream stream, const sl_task *task) {
  if (!sl_is_working(device)) return;
  const char *name = sl_kernels[task->kernel].name;
  bool has_span = is_drawn(stream, task->kernel);
  sl_phase phase = stream == SL_UNPACK ? SL_PLACING
                   : stream == SL_PACK ? SL_RETURNING
                                       : SL_COMPUTING;
  sl_span span = has_span ? sl_open_span(device, stream, phase, name) : (sl_span){0};
  if (!has_span && sl_kernels[task->kernel].is_long) sl_continue_run(device, stream);
  sl_device_check(device, name, device->backend->submit(device->context, stream, task));
  if (has_span) sl_close_span(device, span);
}

void sl_copy(sl_device *device, sl_stream stream, void *to, const void *from, int64_t bytes) {
  if (bytes) sl_submit(device, stream, &(sl_task){.kernel = SL_COPY, .copy = {to, from, bytes}});
}

void sl_read_back(sl_device *device, sl_stream stream, void *to, const void *from, int64_t bytes) {
  if (bytes) sl_submit(device, stream, &(sl_task){SL_READ_BACK, .copy = {to, from, bytes}});
}

void sl_write(sl_device *device, sl_stream stream, void *to, const void *from, int64_t bytes) {
  if (bytes) sl_submit(device, stream, &(sl_task){.kernel = SL_WRITE, .copy = {to, from, bytes}});
}

sl_event sl_record(sl_device *device, sl_stream stream) {
  sl_event event = {0};
  sl_end_run(device, stream);
  if (sl_is_working(device)) {
    sl_device_check(device, "event", device->backend->record(device->context, stream, &event));
  }
  return event;
}

static bool is_pending(const sl_device *device, sl_event event) {
  return sl_is_working(device) && event.serial > device->passed[event.stream];
}

void sl_wait(sl_device *device, sl_stream stream, sl_event event) {
  if (!is_pending(device, event) || event.stream == stream) return;
  sl_end_run(device, stream);
  sl_device_check(device, "stream wait", device->backend->wait(device->context, stream, event));
}

void sl_follow(sl_device *device, sl_stream stream, sl_stream earlier) {
  sl_wait(device, stream, sl_record(device, earlier));
}

bool sl_has_passed(sl_device *device, sl_event event) {
  if (!is_pending(device, event)) return true;
  bool passed = false;
  sl_device_check(device, "queued work", device->backend->query(device->context, event, &passed));
  if (passed) device->passed[event.stream] = event.serial;
  return passed;
}

void sl_sleep_until(sl_device *device, sl_event event) {
  if (device->backend->await && is_pending(device, event))
    sl_device_check(device, "queued work", device->backend->await(device->context, event));
}

void sl_finish(sl_device *device, sl_stream stream) {
  sl_event done = sl_record(device, stream);
  sl_sleep_until(device, done);
  while (!sl_has_passed(device, done)) continue;
  /* After a failure, events say nothing about the work that is still queued. */
  if (!sl_ok(&device->problem))
    sl_synchronize(device, device->backend->native_stream(device->context, stream));
}

void sl_synchronize(sl_device *device, void *native_stream) {
  sl_device_check(device, "queued work",
                  device->backend->synchronize(device->context, native_stream));
}
