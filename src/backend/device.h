/* A device that this process has opened.
 *
 * Failure is sticky: after the first one, tasks are dropped and events count as passed. So callers
 * check nothing, keep sending the messages that their peers wait for, and report it at a vote. */
#pragma once

#include "backend/stopwatch.h"
#include "runtime/problem.h"

struct sl_device {
  const sl_backend *backend;
  sl_context *context;
  int ordinal, copy; /* Each virtual GPU of a process has its own context. */
  int number;        /* Among those of this process, from 1. */
  /* Drops tasks: while a call finds out how much memory it needs, and once its leaders have voted
   * not to commit. */
  bool is_dry_run;
  bool ring_pinned, mailbox_pinned;
  unsigned opened_paths; /* A bit for each ordinal. */
  sl_problem problem;
  uint64_t passed[SL_STREAM_COUNT];
  /* What stays between calls. */
  struct {
    void *memory;
    int64_t bytes;
  } spare, scratch;
  void *staging, *pieces; /* The mover's. */
  int64_t staging_bytes;
  sl_stopwatch watch;
};

/* Opens the device on first use, and clears an earlier call's failure. NULL if it cannot. */
sl_device *sl_open_device(const sl_backend *backend, int ordinal, sl_problem *problem);
sl_device *sl_open_copy_of_device(const sl_backend *backend, int ordinal, int copy,
                                  sl_problem *problem);
/* Opens a device that is not open yet, with a context that another thread has made on it. */
void sl_adopt_device(const sl_backend *backend, int ordinal, sl_context *context);
/* The ordinal of a device that is open, or -1. */
int sl_opened_ordinal(const sl_backend *backend);

/* Records `cause` as the device's failure, unless it is NULL. Returns whether it was. */
bool sl_device_check(sl_device *device, const char *what, const char *cause);
/* Passes the device's failure on, unless there is a problem already. Returns whether neither has
 * one. */
static inline bool sl_device_is_ok(const sl_device *device, sl_problem *problem) {
  if (sl_ok(problem) && !sl_ok(&device->problem)) *problem = device->problem;
  return sl_ok(problem);
}
static inline bool sl_is_working(const sl_device *device) {
  return !device->is_dry_run && sl_ok(&device->problem);
}

/* Lets copies between two GPUs go past the host, where the hardware can. */
void sl_open_path(sl_device *from, const sl_device *to);
/* Once no copy is under way. Open paths slow the program's allocations, and it could not open them
 * itself without an error. */
void sl_close_paths(sl_device *device);

/* NULL on failure. */
void *sl_allocate(sl_device *device, int64_t bytes);
void sl_release(sl_device *device, void *memory);
/* The most working memory that a call could get now. */
int64_t sl_room_on(sl_device *device);
/* Allocates the mover's staging, once. On a shared device it is part of each call's loan instead,
 * and is there only from sl_borrow to sl_give_back. */
void sl_require_staging(sl_device *device, int64_t bytes);
/* A little memory beside a call's working memory, for one user at a time. It is kept for the next
 * call, and moves only if it must grow. NULL on failure. */
void *sl_require_scratch(sl_device *device, int64_t bytes);
/* Allocates a call's working memory, of which a small block is kept for the next call. If other
 * processes hold the memory, it waits up to `seconds` for them. */
void *sl_borrow(sl_device *device, int64_t bytes, double seconds);
void sl_give_back(sl_device *device, void *memory);
/* Frees what all devices keep between calls, and unpins `ring` unless it is NULL. */
void sl_trim_devices(void *ring);

int64_t sl_workspace(sl_device *device, const sl_task *task);
void sl_submit(sl_device *device, sl_stream stream, const sl_task *task);
void sl_copy(sl_device *device, sl_stream stream, void *to, const void *from, int64_t bytes);
void sl_read_back(sl_device *device, sl_stream stream, void *to, const void *from, int64_t bytes);
void sl_write(sl_device *device, sl_stream stream, void *to, const void *from, int64_t bytes);

sl_event sl_record(sl_device *device, sl_stream stream);
/* Later work on `stream` waits for the event, or for the work so far on `earlier`. */
void sl_wait(sl_device *device, sl_stream stream, sl_event event);
void sl_follow(sl_device *device, sl_stream stream, sl_stream earlier);
bool sl_has_passed(sl_device *device, sl_event event);
/* Spares the polls for an event, if the back end can. The event may still not have passed. */
void sl_sleep_until(sl_device *device, sl_event event);
/* Blocks until the work so far on the stream is done, even after a failure. */
void sl_finish(sl_device *device, sl_stream stream);
/* Blocks until a stream of the program's is idle, or for NULL the device, even after a failure. */
void sl_synchronize(sl_device *device, void *native_stream);
