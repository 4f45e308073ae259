#include "backend/server/requests.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backend/server/checks.h"
#include "backend/server/gpus.h"
#include "backend/server/loans.h"

/* Events are reused in turn, as in the CUDA back end. */
enum { EVENTS_PER_STREAM = 256 };
static const char out_of_memory[] = "the server is out of host memory";

typedef struct {
  sl_client_socket *rank;
  sl_account account;   /* Its ordinal is that of the GPU that counts this rank, or -1. */
  const char *failure;  /* A failure that the rank has not heard of. */
  const char *farewell; /* The words that all ranks are to hear. */
  double work_seconds;  /* What its latest call could take. */
  sl_event events[SL_STREAM_COUNT][EVENTS_PER_STREAM];
  bool is_stamped[SL_STAMPS]; /* In its latest call. */
  sl_holdings holdings;
  char *ring; /* The server's own mapping. */
  /* Pinning takes time, and a rank without copy threads uses few of its ring's slots. */
  bool is_pinned[SL_MOST_PIECES];
} client;

/* A request with what belongs to it. */
typedef struct {
  sl_server_request header;
  sl_task task;
  sl_rank_on_node rank;
  void *extra; /* The bytes of a write, or room for what follows the answer. */
  size_t extra_bytes;
} request;

static bool send_all(int socket, const void *data, size_t bytes) {
  for (const char *next = data, *end = next + bytes; next < end;) {
    ssize_t sent = send(socket, next, (size_t)(end - next), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) next += sent;
  }
  return true;
}

static bool send_answer(client *c, const sl_server_answer *answer, const void *extra,
                        size_t bytes) {
  pthread_mutex_lock(&c->rank->sending);
  bool is_sent = send_all(c->rank->socket, answer, sizeof *answer) &&
                 (bytes == 0 || send_all(c->rank->socket, extra, bytes));
  pthread_mutex_unlock(&c->rank->sending);
  return is_sent;
}

static bool keeps_waiting(void *data, bool has_queue_moved) {
  client *c = data;
  if (has_queue_moved) send_answer(c, &(sl_server_answer){.is_interim = true}, NULL, 0);
  return poll(&(struct pollfd){c->rank->socket, POLLRDHUP, 0}, 1, 0) <= 0;
}

static void unshare_memory(client *c) {
  if (!c->ring) return;
  sl_cuda()->synchronize(c->account.context, NULL);
  for (int i = 0; i < SL_MOST_PIECES; i++) {
    if (c->is_pinned[i])
      sl_cuda()->unpin(c->account.context, c->ring + i * c->holdings.piece_bytes);
    c->is_pinned[i] = false;
  }
  munmap(c->ring, (size_t)c->holdings.ring.bytes);
  c->ring = NULL;
  c->holdings.ring = (sl_range){0};
}

static int receive_file(client *c) {
  sl_file_message message;
  sl_prepare_file_message(&message);
  if (recvmsg(c->rank->socket, &message.header, MSG_CMSG_CLOEXEC) != 1) return -1;
  const struct cmsghdr *control = CMSG_FIRSTHDR(&message.header);
  int file = -1;
  if (control && control->cmsg_type == SCM_RIGHTS && control->cmsg_len >= CMSG_LEN(sizeof file))
    memcpy(&file, CMSG_DATA(control), sizeof file);
  return file;
}

/* Touching a mapping past the end of its file would raise SIGBUS. */
static bool will_hold(int file, int64_t bytes) {
  struct stat status;
  int seals = fcntl(file, F_GET_SEALS);
  return seals >= 0 && (seals & F_SEAL_SHRINK) && fstat(file, &status) == 0 &&
         status.st_size >= bytes;
}

static const char *map_ring(client *c, const sl_server_request *r, int file) {
  if (!will_hold(file, r->number)) return "the server got a file that is no ring";
  char *ring = mmap(NULL, (size_t)r->number, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (ring == MAP_FAILED) return out_of_memory;
  c->ring = ring;
  c->holdings.ring = (sl_range){r->memory, r->number};
  c->holdings.piece_bytes = r->bytes;
  return NULL;
}

static const char *share_memory(client *c, const sl_server_request *r) {
  unshare_memory(c);
  send_answer(c, &(sl_server_answer){0}, NULL, 0);
  int file = receive_file(c);
  if (file < 0) return "the server got no file";
  const char *cause = map_ring(c, r, file);
  close(file);
  return cause;
}

static void forget_work(client *c) {
  sl_count_work(-c->work_seconds);
  c->work_seconds = 0;
}

static bool has_loan(const client *c) { return c->holdings.loan.blocks[SL_WORK].start != NULL; }

static const char *borrow(client *c, const sl_server_request *r, sl_loan *loan) {
  if (has_loan(c)) return "the rank has a loan already";
  *loan = (sl_loan){{[SL_STAGING].bytes = r->bytes, [SL_WORK].bytes = r->number}};
  const char *cause = sl_lend(&c->account, loan);
  if (cause) return cause;
  c->holdings.loan = *loan;
  forget_work(c);
  return NULL;
}

static void give_back(client *c) {
  if (!has_loan(c)) return;
  sl_cuda()->synchronize(c->account.context, NULL);
  c->holdings.loan = (sl_loan){0};
  sl_take_back_loan(&c->account);
}

static void enter_gpu(client *c, int ordinal) {
  c->account = (sl_account){ordinal, .keeps_waiting = keeps_waiting, .rank = c};
  sl_open_account(&c->account);
}

static void leave_gpu(client *c) {
  sl_account *account = &c->account;
  if (account->ordinal < 0) return;
  if (account->context) sl_cuda()->synchronize(account->context, NULL);
  c->holdings.loan = (sl_loan){0};
  sl_close_account(account);
  unshare_memory(c);
  if (account->context) sl_return_context(account->ordinal, account->context);
  sl_leave_gpu(account->ordinal);
  forget_work(c);
  *account = (sl_account){.ordinal = -1};
}

static const char *open_context(void *account) { return sl_open_context(account); }

/* A rank that only joins does not wait for room, since it may not be listening. */
static const char *open_gpu(client *c, int ordinal, bool may_wait) {
  const sl_node_gpus *node = sl_server_gpus();
  if (ordinal >= node->count) return node->count ? "the server sees no such GPU" : node->why_none;
  if (c->account.ordinal != ordinal) {
    leave_gpu(c);
    sl_claim_gpu(ordinal);
    enter_gpu(c, ordinal);
  }
  sl_account *account = &c->account;
  return may_wait ? sl_with_room(account, open_context, account) : sl_open_context(account);
}

static const char *join(client *c, const sl_rank_on_node *rank) {
  const sl_node_gpus *node = sl_server_gpus();
  if (node->count == 0) return node->why_none;
  if (c->account.ordinal < 0) enter_gpu(c, sl_deal_gpu(rank));
  bool has_chosen = sl_is_index(rank->current_gpu, node->count);
  return open_gpu(c, has_chosen ? rank->current_gpu : c->account.ordinal, false);
}

static const char *list(sl_gpu *gpus, int64_t *count) {
  const sl_node_gpus *node = sl_server_gpus();
  memcpy(gpus, node->gpus, sizeof node->gpus);
  *count = node->count;
  return node->count ? NULL : node->why_none;
}

/* Gives a copy between the ring and the device the server's own address of the ring. */
static const char *translate(client *c, sl_stream stream, sl_task *task) {
  if (task->kernel != SL_COPY || (stream != SL_UPLOAD && stream != SL_DOWNLOAD)) return NULL;
  sl_range theirs = c->holdings.ring;
  uintptr_t address = (uintptr_t)(stream == SL_UPLOAD ? task->copy.from : task->copy.to);
  int64_t offset = (int64_t)(address - (uintptr_t)theirs.start), size = c->holdings.piece_bytes;
  if (stream == SL_UPLOAD) task->copy.from = c->ring + offset;
  if (stream == SL_DOWNLOAD) task->copy.to = c->ring + offset;
  int64_t piece = offset / size, first = piece * size;
  if (c->is_pinned[piece]) return NULL;
  const char *cause =
      sl_cuda()->pin(c->account.context, c->ring + first, sl_min(size, theirs.bytes - first));
  c->is_pinned[piece] = !cause;
  return cause;
}

static const char *submit(client *c, sl_stream stream, sl_task *task) {
  double seconds = sl_worst_seconds(c->account.ordinal, task);
  c->work_seconds += seconds;
  if (seconds > 0) sl_count_work(seconds);
  const char *cause = translate(c, stream, task);
  return cause ? cause : sl_cuda()->submit(c->account.context, stream, task);
}

static sl_event *own_event(client *c, sl_event theirs) {
  return &c->events[theirs.stream][theirs.serial % EVENTS_PER_STREAM];
}

/* Each call starts with stamp 0. */
static void stamp(client *c, sl_stream stream, int number) {
  if (number == 0) memset(c->is_stamped, 0, sizeof c->is_stamped);
  c->is_stamped[number] = true;
  sl_cuda()->stamp(c->account.context, stream, number);
}

static int64_t read_stamps(client *c, int first, double *seconds) {
  int count = 0;
  while (first + count < SL_STAMPS && c->is_stamped[first + count] &&
         sl_cuda()->read_stamp(c->account.context, first + count, &seconds[count]))
    count++;
  return count;
}

static const char *finish(client *c, sl_stream stream) {
  sl_context *context = c->account.context;
  return sl_cuda()->synchronize(context, sl_cuda()->native_stream(context, stream));
}

/* A copy to pageable memory goes through the driver's own buffers, which all ranks share. So it
 * starts only when it need not wait for the stream. */
static const char *read_back(client *c, request *r) {
  r->task.copy.to = r->extra;
  const char *cause = finish(c, r->header.stream);
  if (!cause) cause = sl_cuda()->submit(c->account.context, r->header.stream, &r->task);
  return cause ? cause : finish(c, r->header.stream);
}

typedef struct {
  sl_context *context;
  const sl_task *task;
  int64_t *bytes;
} workspace_question;

static const char *find_workspace(void *data) {
  const workspace_question *asked = data;
  return sl_cuda()->workspace(asked->context, asked->task, asked->bytes);
}

static const char *do_as_told(client *c, request *whole) {
  const sl_server_request *r = &whole->header;
  const sl_backend *b = sl_cuda();
  switch (r->verb) {
    case SL_DO_START: join(c, &whole->rank); break; /* SL_ASK_JOIN meets any failure again. */
    case SL_DO_SUBMIT: return submit(c, r->stream, &whole->task);
    case SL_DO_RECORD:
      return b->record(c->account.context, r->event.stream, own_event(c, r->event));
    case SL_DO_WAIT: return b->wait(c->account.context, r->stream, *own_event(c, r->event));
    default: stamp(c, r->stream, (int)r->number);
  }
  return NULL;
}

static const char *find_answer(client *c, request *whole, sl_server_answer *answer) {
  const sl_server_request *r = &whole->header;
  const sl_backend *b = sl_cuda();
  const char *cause = NULL;
  bool is_so = false;
  switch (r->verb) {
    case SL_ASK_PULSE: *(sl_pulse *)whole->extra = sl_server_pulse(); break;
    case SL_ASK_JOIN:
      cause = join(c, &whole->rank);
      answer->number = c->account.ordinal;
      return cause;
    case SL_ASK_LIST: return list(whole->extra, &answer->number);
    case SL_ASK_OPEN: return open_gpu(c, (int)r->number, true);
    case SL_ASK_FREE_BYTES: return b->free_bytes(c->account.context, &answer->number);
    case SL_ASK_BORROW: return borrow(c, r, &answer->loan);
    case SL_ASK_SHARE: return share_memory(c, r);
    case SL_ASK_UNPIN: unshare_memory(c); break;
    case SL_ASK_WORKSPACE:
      return sl_with_room(&c->account, find_workspace,
                          &(workspace_question){c->account.context, &whole->task, &answer->number});
    case SL_ASK_READ: return read_back(c, whole);
    case SL_ASK_FINISH: return finish(c, r->stream);
    case SL_ASK_QUERY: cause = b->query(c->account.context, *own_event(c, r->event), &is_so); break;
    case SL_ASK_SYNCHRONIZE: return b->synchronize(c->account.context, NULL);
    default:
      answer->number = read_stamps(c, (int)r->number, whole->extra);
      whole->extra_bytes = (size_t)answer->number * sizeof(double);
      return NULL;
  }
  answer->number = is_so;
  return cause;
}

/* A rank cleans up after a failure, so those requests are carried out all the same. One that only
 * reads a clock has no way to report it. */
static bool answer_request(client *c, request *r) {
  sl_server_answer answer = {0};
  sl_verb verb = r->header.verb;
  bool is_mute = verb == SL_ASK_UNPIN || verb == SL_ASK_STAMPS;
  const char *cause = is_mute ? NULL : c->failure;
  if (!cause || verb == SL_ASK_SYNCHRONIZE) {
    const char *own = find_answer(c, r, &answer);
    if (!cause) cause = own;
  }
  if (!is_mute) c->failure = NULL;
  if (cause) snprintf(answer.cause, sizeof answer.cause, "%s", cause);
  return send_answer(c, &answer, r->extra, cause ? 0 : r->extra_bytes);
}

static bool receive(client *c, void *data, size_t bytes) {
  return fread(data, bytes, 1, c->rank->requests) == 1;
}

/* Returns whether there is no flaw. Nothing that follows one can be trusted, so it ends the
 * connection. */
static bool passes(client *c, const char *flaw) {
  if (!flaw) return true;
  sl_server_answer answer = {.is_farewell = true};
  snprintf(answer.cause, sizeof answer.cause, "the server of the GPU refuses a request: %s", flaw);
  send_answer(c, &answer, NULL, 0);
  return false;
}

static bool needs_gpu(sl_verb verb) {
  return verb != SL_DO_QUIT && verb != SL_ASK_PULSE && verb != SL_ASK_LIST && verb != SL_ASK_OPEN &&
         !sl_takes_rank(verb);
}

static bool receive_and_check(client *c, request *r) {
  if (!receive(c, &r->header, sizeof r->header) || !passes(c, sl_flaw_of_request(&r->header)))
    return false;
  sl_verb verb = r->header.verb;
  if (needs_gpu(verb) && !c->account.context) return passes(c, "no GPU is open");
  if (sl_takes_rank(verb))
    return receive(c, &r->rank, sizeof r->rank) && passes(c, sl_flaw_of_rank(&r->rank));
  return !sl_takes_task(verb) || (receive(c, &r->task, sizeof r->task) &&
                                  passes(c, sl_flaw_of_task(&r->header, &r->task, &c->holdings)));
}

static bool is_write(const request *r) {
  return r->header.verb == SL_DO_SUBMIT && r->task.kernel == SL_WRITE;
}

static size_t extra_bytes_of(const request *r) {
  if (r->header.verb == SL_ASK_PULSE) return sizeof(sl_pulse);
  if (r->header.verb == SL_ASK_LIST) return SL_MAX_GPUS * sizeof(sl_gpu);
  if (r->header.verb == SL_ASK_STAMPS) return SL_STAMPS * sizeof(double);
  return is_write(r) || r->header.verb == SL_ASK_READ ? (size_t)r->task.copy.bytes : 0;
}

static bool carry_out(client *c, request *r) {
  if (is_write(r) && !receive(c, r->extra, r->extra_bytes)) return false;
  if (is_write(r)) r->task.copy.from = r->extra;
  if (sl_gets_answer(r->header.verb)) return answer_request(c, r);
  if (r->header.verb == SL_DO_GIVE_BACK) {
    give_back(c);
  } else if (!c->failure) {
    c->failure = do_as_told(c, r);
  }
  return true;
}

static bool serve_request(client *c) {
  request r = {0};
  if (!receive_and_check(c, &r)) return false;
  if (r.header.verb == SL_DO_QUIT) {
    c->farewell = sl_words_of((sl_farewell)r.header.number);
    return false;
  }
  r.extra_bytes = extra_bytes_of(&r);
  r.extra = calloc(r.extra_bytes + 1, 1);
  bool goes_on = r.extra && carry_out(c, &r);
  free(r.extra);
  return goes_on;
}

const char *sl_serve_client(sl_client_socket *rank) {
  client c = {rank, .account.ordinal = -1};
  while (serve_request(&c)) continue;
  if (!c.farewell) leave_gpu(&c);
  return c.farewell;
}
