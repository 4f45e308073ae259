/* Requests pile up until one needs an answer. The rank then sleeps, and the server's thread gets
 * its core. */
#include "backend/server/client.h"

#include <poll.h>
#include <string.h>

#include "backend/server/connect.h"
#include "backend/server/protocol.h"
#include "runtime/clock.h"

/* The driver takes one call at a time, so ranks that only poll would hold up the others. */
static const double seconds_between_polls = 50e-6;
static const char gone[] = "the server of the GPU has gone";

/* The process has one. */
static struct sl_context {
  bool is_connected, is_open;
  int socket;
  uint64_t recorded[SL_STREAM_COUNT];
  double refused_at[SL_STREAM_COUNT];
  size_t unsent;
  char requests[32 << 10];
  sl_server_answer answer;
} self;

static bool hang_up(void) {
  if (self.is_connected) close(self.socket);
  self.is_connected = self.is_open = false;
  self.unsent = 0;
  return false;
}

static bool send_now(const void *data, size_t bytes) {
  return self.is_connected && (sl_send_all(self.socket, data, bytes) || hang_up());
}

static bool flush(void) {
  size_t bytes = self.unsent;
  self.unsent = 0;
  return send_now(self.requests, bytes);
}

static bool put(const void *data, size_t bytes) {
  if (!self.is_connected || (self.unsent + bytes > sizeof self.requests && !flush())) return false;
  if (bytes > sizeof self.requests) return send_now(data, bytes);
  memcpy(self.requests + self.unsent, data, bytes);
  self.unsent += bytes;
  return true;
}

static const char *tell(sl_server_request request, const sl_task *task) {
  return put(&request, sizeof request) && (!task || put(task, sizeof *task)) ? NULL : gone;
}

static const char *receive(void *data, size_t bytes) {
  for (char *next = data, *end = next + bytes; next < end && self.is_connected;) {
    ssize_t got = recv(self.socket, next, (size_t)(end - next), 0);
    if (got > 0) next += got;
    if (got == 0 || (got < 0 && errno != EINTR)) hang_up();
  }
  return self.is_connected ? NULL : gone;
}

static const char *await_answer(void) {
  self.answer = (sl_server_answer){0};
  if (!flush() || receive(&self.answer, sizeof self.answer)) return gone;
  return *self.answer.cause ? self.answer.cause : NULL;
}

static const char *ask(sl_server_request request, const sl_task *task) {
  tell(request, task);
  return await_answer();
}

static bool connect_once(void) {
  if (!self.is_connected) self.is_connected = (self.socket = sl_connect_to_server()) >= 0;
  return self.is_connected;
}

/* A server ends with its last rank, which may be just as this one connects. */
static const char *ask_any_server(sl_server_request request) {
  const char *cause = gone;
  for (int tries = 0; tries < 2 && cause == gone && connect_once(); tries++)
    cause = ask(request, NULL);
  return cause;
}

bool sl_reach_server(int world_rank) {
  return self.is_connected ||
         (connect_once() && !tell((sl_server_request){SL_DO_START, .number = world_rank}, NULL) &&
          flush());
}

static const char *list(sl_gpu gpus[SL_MAX_GPUS], int *count) {
  const char *cause = ask_any_server((sl_server_request){.verb = SL_ASK_LIST});
  if (!cause) cause = receive(gpus, SL_MAX_GPUS * sizeof *gpus);
  *count = cause ? 0 : (int)self.answer.number;
  return cause;
}

static const char *open_gpu(int ordinal, sl_context **context) {
  const char *cause = ask_any_server((sl_server_request){SL_ASK_OPEN, .number = ordinal});
  self.is_open = !cause;
  *context = &self;
  return cause;
}

/* The server says nothing unasked, so there is something to read only once it has gone. */
static bool is_alive(sl_context *context) {
  if (context->is_connected && poll(&(struct pollfd){context->socket, POLLIN, 0}, 1, 0) > 0)
    hang_up();
  return context->is_open;
}

static const char *free_bytes(sl_context *context, int64_t *bytes) {
  const char *cause = ask((sl_server_request){.verb = SL_ASK_FREE_BYTES}, NULL);
  *bytes = context->answer.number;
  return cause;
}

static const char *allocate(sl_context *context, int64_t bytes, void **memory) {
  const char *cause = ask((sl_server_request){SL_ASK_ALLOCATE, .number = bytes}, NULL);
  *memory = context->answer.memory;
  return cause;
}

static void release(sl_context *context, void *memory) {
  if (context->is_open) ask((sl_server_request){SL_ASK_RELEASE, .memory = memory}, NULL);
}

static const char *share(sl_context *context, sl_shared_memory shared) {
  const char *cause = ask(
      (sl_server_request){SL_ASK_SHARE, .number = shared.bytes, shared.piece_bytes, shared.memory},
      NULL);
  if (cause) return cause;
  sl_file_message message;
  sl_prepare_file_message(&message);
  struct cmsghdr *control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_len = CMSG_LEN(sizeof shared.file);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  memcpy(CMSG_DATA(control), &shared.file, sizeof shared.file);
  if (sendmsg(context->socket, &message.header, MSG_NOSIGNAL) != 1) hang_up();
  return await_answer();
}

static void unpin(sl_context *context, void *memory) {
  if (context->is_open) ask((sl_server_request){SL_ASK_UNPIN, .memory = memory}, NULL);
}

static const char *workspace(sl_context *context, const sl_task *task, int64_t *bytes) {
  const char *cause = ask((sl_server_request){.verb = SL_ASK_WORKSPACE}, task);
  *bytes = context->answer.number;
  return cause;
}

static const char *submit(sl_context *context, sl_stream stream, const sl_task *task) {
  (void)context;
  size_t bytes = (size_t)task->copy.bytes;
  if (task->kernel == SL_READ_BACK) {
    const char *cause = ask((sl_server_request){SL_ASK_READ, .stream = stream}, task);
    return cause ? cause : receive(task->copy.to, bytes);
  }
  const char *cause = tell((sl_server_request){SL_DO_SUBMIT, .stream = stream}, task);
  return task->kernel == SL_WRITE && !put(task->copy.from, bytes) ? gone : cause;
}

static const char *record(sl_context *context, sl_stream stream, sl_event *event) {
  *event = (sl_event){stream, ++context->recorded[stream]};
  return tell((sl_server_request){SL_DO_RECORD, .event = *event}, NULL);
}

static const char *wait_for(sl_context *context, sl_stream stream, sl_event event) {
  (void)context;
  return tell((sl_server_request){SL_DO_WAIT, stream, .event = event}, NULL);
}

static const char *query(sl_context *context, sl_event event, bool *passed) {
  double *refused_at = &context->refused_at[event.stream];
  *passed = false;
  if (context->unsent == 0 && sl_now() - *refused_at < seconds_between_polls) return NULL;
  const char *cause = ask((sl_server_request){SL_ASK_QUERY, .event = event}, NULL);
  *passed = !cause && context->answer.number;
  *refused_at = *passed ? 0 : sl_now();
  return cause;
}

/* It waits for all work on the device, whatever the stream. */
static const char *synchronize(sl_context *context, void *stream) {
  (void)context, (void)stream;
  return ask((sl_server_request){.verb = SL_ASK_SYNCHRONIZE}, NULL);
}

static void *native_stream(sl_context *context, sl_stream stream) {
  (void)context, (void)stream;
  return NULL;
}

static void stamp(sl_context *context, sl_stream stream, int number) {
  (void)context;
  tell((sl_server_request){SL_DO_STAMP, stream, .number = number}, NULL);
}

static bool read_stamp(sl_context *context, int number, double *seconds) {
  bool is_known = !ask((sl_server_request){SL_ASK_STAMP, .number = number}, NULL);
  *seconds = context->answer.seconds;
  return is_known && context->answer.number;
}

const sl_backend sl_server_backend = {
    .name = "cuda",
    .list = list,
    .open = open_gpu,
    .is_alive = is_alive,
    .free_bytes = free_bytes,
    .allocate = allocate,
    .release = release,
    .share = share,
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
