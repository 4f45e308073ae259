#include "backend/server/guest.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backend/server/protocol.h"

/* Events are reused in turn, as in the CUDA back end. */
enum { EVENTS_PER_STREAM = 256, MOST_BLOCKS = 16, MOST_PIECES = 128, MOST_IDLE_CONTEXTS = 256 };
static const char out_of_memory[] = "the server is out of host memory";

typedef struct {
  int socket;
  FILE *requests;
  const sl_backend *backend;
  sl_context *context;
  int ordinal;
  const char *failure; /* That the rank has not heard of. */
  sl_event events[SL_STREAM_COUNT][EVENTS_PER_STREAM];
  void *blocks[MOST_BLOCKS];
  /* Pinning takes time, and a rank without copy threads uses few of its ring's slots. */
  struct {
    char *mine, *theirs;
    int64_t bytes, piece_bytes;
    bool is_pinned[MOST_PIECES];
  } shared;
} guest;

/* A context cannot be closed, so that of a rank that has gone waits for the next. */
static pthread_mutex_t contexts = PTHREAD_MUTEX_INITIALIZER;
static struct {
  sl_context *context;
  int ordinal;
} idle[MOST_IDLE_CONTEXTS];
static int idle_count;

static void leave_gpu(guest *g) {
  pthread_mutex_lock(&contexts);
  if (g->context && idle_count < MOST_IDLE_CONTEXTS) {
    idle[idle_count].context = g->context;
    idle[idle_count++].ordinal = g->ordinal;
  }
  g->context = NULL;
  pthread_mutex_unlock(&contexts);
}

static const char *open_gpu(guest *g, int ordinal) {
  if (g->context && g->ordinal == ordinal) return NULL;
  leave_gpu(g);
  g->ordinal = ordinal;
  pthread_mutex_lock(&contexts);
  for (int i = 0; i < idle_count && !g->context; i++) {
    if (idle[i].ordinal != ordinal) continue;
    g->context = idle[i].context;
    idle[i] = idle[--idle_count];
  }
  const char *cause = g->context ? NULL : g->backend->open(ordinal, &g->context);
  pthread_mutex_unlock(&contexts);
  return cause;
}

/* Whoever needs the GPU meets the cause of a failure again. */
static void start(guest *g, int64_t rank) {
  sl_gpu gpus[SL_MAX_GPUS];
  int count = 0;
  if (!g->backend->list(gpus, &count) && count > 0) open_gpu(g, (int)(rank % count));
}

static void **place_of(guest *g, const void *block) {
  for (int i = 0; i < MOST_BLOCKS; i++) {
    if (g->blocks[i] == block) return &g->blocks[i];
  }
  return NULL;
}

static const char *allocate(guest *g, int64_t bytes, void **memory) {
  void **place = place_of(g, NULL);
  const char *cause = place ? g->backend->allocate(g->context, bytes, memory) : out_of_memory;
  if (!cause) *place = *memory;
  return cause;
}

static void release(guest *g, void *block) {
  void **place = block ? place_of(g, block) : NULL;
  if (!place) return;
  g->backend->release(g->context, block);
  *place = NULL;
}

static void unshare_memory(guest *g) {
  for (int i = 0; i < MOST_PIECES; i++) {
    if (g->shared.is_pinned[i])
      g->backend->unpin(g->context, g->shared.mine + i * g->shared.piece_bytes);
  }
  if (g->shared.mine) munmap(g->shared.mine, (size_t)g->shared.bytes);
  memset(&g->shared, 0, sizeof g->shared);
}

static const char *share_memory(guest *g, const sl_server_request *request) {
  sl_file_message message;
  sl_prepare_file_message(&message);
  sl_send_all(g->socket, &(sl_server_answer){0}, sizeof(sl_server_answer));
  struct cmsghdr *control =
      recvmsg(g->socket, &message.header, 0) == 1 ? CMSG_FIRSTHDR(&message.header) : NULL;
  if (!control) return "the server got no file";
  int file;
  memcpy(&file, CMSG_DATA(control), sizeof file);
  unshare_memory(g);
  char *mine = mmap(NULL, (size_t)request->number, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (mine == MAP_FAILED) return out_of_memory;
  g->shared.mine = mine;
  g->shared.theirs = request->memory;
  g->shared.bytes = request->number;
  g->shared.piece_bytes = request->piece_bytes;
  return NULL;
}

/* Gives a copy between the ring and the device the server's own address of the ring. */
static const char *translate(guest *g, sl_stream stream, sl_task *task) {
  if (task->kernel != SL_COPY || (stream != SL_UPLOAD && stream != SL_DOWNLOAD)) return NULL;
  uintptr_t address = (uintptr_t)(stream == SL_UPLOAD ? task->copy.from : task->copy.to);
  int64_t offset = (int64_t)(address - (uintptr_t)g->shared.theirs), size = g->shared.piece_bytes;
  if (size == 0 || offset < 0 ||
      offset + task->copy.bytes > sl_min(g->shared.bytes, MOST_PIECES * size))
    return "a copy lies outside the memory that the server shares";
  if (stream == SL_UPLOAD) task->copy.from = g->shared.mine + offset;
  if (stream == SL_DOWNLOAD) task->copy.to = g->shared.mine + offset;
  int64_t piece = offset / size, first = piece * size;
  if (g->shared.is_pinned[piece]) return NULL;
  const char *cause =
      g->backend->pin(g->context, g->shared.mine + first, sl_min(size, g->shared.bytes - first));
  g->shared.is_pinned[piece] = !cause;
  return cause;
}

static sl_event *own_event(guest *g, sl_event theirs) {
  return &g->events[theirs.stream][theirs.serial % EVENTS_PER_STREAM];
}

static const char *do_as_told(guest *g, const sl_server_request *r, sl_task *task) {
  const sl_backend *b = g->backend;
  const char *cause = NULL;
  switch (r->verb) {
    case SL_DO_START: start(g, r->number); break;
    case SL_DO_SUBMIT:
      cause = translate(g, r->stream, task);
      return cause ? cause : b->submit(g->context, r->stream, task);
    case SL_DO_RECORD: return b->record(g->context, r->event.stream, own_event(g, r->event));
    case SL_DO_WAIT: return b->wait(g->context, r->stream, *own_event(g, r->event));
    default: b->stamp(g->context, r->stream, (int)r->number);
  }
  return NULL;
}

/* `extra` is room for what follows the answer. */
static const char *find_answer(guest *g, const sl_server_request *r, sl_task *task,
                               sl_server_answer *answer, void *extra) {
  const sl_backend *b = g->backend;
  const char *cause = NULL;
  int count = 0;
  bool is_so = false;
  switch (r->verb) {
    case SL_ASK_LIST: cause = b->list(extra, &count); break;
    case SL_ASK_OPEN: return open_gpu(g, (int)r->number);
    case SL_ASK_FREE_BYTES: return b->free_bytes(g->context, &answer->number);
    case SL_ASK_ALLOCATE: return allocate(g, r->number, &answer->memory);
    case SL_ASK_RELEASE: release(g, r->memory); break;
    case SL_ASK_SHARE: return share_memory(g, r);
    case SL_ASK_UNPIN: unshare_memory(g); break;
    case SL_ASK_WORKSPACE: return b->workspace(g->context, task, &answer->number);
    case SL_ASK_READ:
      task->copy.to = extra;
      cause = b->submit(g->context, r->stream, task);
      return cause ? cause : b->synchronize(g->context, b->native_stream(g->context, r->stream));
    case SL_ASK_QUERY: cause = b->query(g->context, *own_event(g, r->event), &is_so); break;
    case SL_ASK_SYNCHRONIZE: return b->synchronize(g->context, NULL);
    default: is_so = b->read_stamp(g->context, (int)r->number, &answer->seconds);
  }
  answer->number = r->verb == SL_ASK_LIST ? count : is_so;
  return cause;
}

/* A rank cleans up after a failure, so those requests are carried out all the same. One that only
 * reads a clock has no way to report it. */
static bool answer_request(guest *g, const sl_server_request *r, sl_task *task, void *extra,
                           size_t extra_bytes) {
  sl_server_answer answer = {0};
  bool is_mute = r->verb == SL_ASK_RELEASE || r->verb == SL_ASK_UNPIN || r->verb == SL_ASK_STAMP;
  const char *cause = is_mute ? NULL : g->failure;
  if (g->backend && (!cause || r->verb == SL_ASK_SYNCHRONIZE)) {
    const char *own = find_answer(g, r, task, &answer, extra);
    if (!cause) cause = own;
  }
  if (g->backend && !is_mute) g->failure = NULL;
  if (cause) snprintf(answer.cause, sizeof answer.cause, "%s", cause);
  return sl_send_all(g->socket, &answer, sizeof answer) &&
         (cause || sl_send_all(g->socket, extra, extra_bytes));
}

static bool serve_request(guest *g) {
  sl_server_request r;
  sl_task task = {0};
  if (fread(&r, sizeof r, 1, g->requests) != 1) return false;
  bool has_task = r.verb == SL_DO_SUBMIT || r.verb == SL_ASK_WORKSPACE || r.verb == SL_ASK_READ;
  if (has_task && fread(&task, sizeof task, 1, g->requests) != 1) return false;
  bool writes = r.verb == SL_DO_SUBMIT && task.kernel == SL_WRITE;
  size_t bytes = r.verb == SL_ASK_LIST             ? SL_MAX_GPUS * sizeof(sl_gpu)
                 : writes || r.verb == SL_ASK_READ ? (size_t)task.copy.bytes
                                                   : 0;
  void *extra = calloc(bytes + 1, 1);
  bool goes_on = extra && (!writes || fread(extra, bytes, 1, g->requests) == 1);
  if (writes) task.copy.from = extra;
  if (goes_on && r.verb >= SL_ASK_LIST) {
    goes_on = answer_request(g, &r, &task, extra, bytes);
  } else if (goes_on && g->backend && !g->failure) {
    g->failure = do_as_told(g, &r, &task);
  }
  free(extra);
  return goes_on;
}

void sl_serve_guest(int socket, const sl_backend *backend, const char *why_not) {
  guest g = {socket, fdopen(socket, "r"), backend, .failure = backend ? NULL : why_not};
  if (!g.requests) {
    close(socket);
    return;
  }
  while (serve_request(&g)) continue;
  if (backend && g.context) backend->synchronize(g.context, NULL);
  for (int i = 0; i < MOST_BLOCKS; i++) release(&g, g.blocks[i]);
  unshare_memory(&g);
  leave_gpu(&g);
  fclose(g.requests);
}
