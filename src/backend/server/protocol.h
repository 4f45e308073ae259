/* What a rank and the server say over their socket. A request is a call of the back end's table.
 * Both are from one build and on one machine, so structs travel as they are. */
#pragma once

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "backend/backend.h"

typedef enum {
  /* These get no answer. After one has failed, the others are dropped until the next answer. */
  SL_DO_START, /* Opens the GPU whose turn it is for rank `number`, ahead of need. */
  SL_DO_SUBMIT,
  SL_DO_RECORD,
  SL_DO_WAIT,
  SL_DO_STAMP,
  /* These get one. */
  SL_ASK_LIST, /* SL_MAX_GPUS descriptions follow the answer. */
  SL_ASK_OPEN,
  SL_ASK_FREE_BYTES,
  SL_ASK_ALLOCATE,
  SL_ASK_RELEASE,
  /* `number` bytes at the rank's `memory`, in pieces of `piece_bytes`. After an answer without a
   * cause, the rank sends their file and gets a second answer. */
  SL_ASK_SHARE,
  SL_ASK_UNPIN,
  SL_ASK_WORKSPACE,
  SL_ASK_READ, /* Its task's bytes follow an answer without a cause. */
  SL_ASK_QUERY,
  SL_ASK_SYNCHRONIZE,
  SL_ASK_STAMP,
} sl_verb;

/* A task follows those that take one, and its bytes follow an SL_WRITE. */
typedef struct {
  sl_verb verb;
  sl_stream stream;
  sl_event event;
  int64_t number, piece_bytes;
  void *memory;
} sl_server_request;

typedef struct {
  int64_t number;
  double seconds;
  void *memory;
  char cause[200];
} sl_server_answer;

/* One byte, and a file with it. */
typedef struct {
  char byte;
  struct iovec data;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  struct msghdr header;
} sl_file_message;

static inline void sl_prepare_file_message(sl_file_message *m) {
  *m = (sl_file_message){.data = {&m->byte, 1}};
  m->header = (struct msghdr){.msg_iov = &m->data,
                              .msg_iovlen = 1,
                              .msg_control = m->control,
                              .msg_controllen = sizeof m->control};
}

static inline bool sl_send_all(int socket, const void *data, size_t bytes) {
  for (const char *next = data, *end = next + bytes; next < end;) {
    ssize_t sent = send(socket, next, (size_t)(end - next), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) next += sent;
  }
  return true;
}

/* Anyone can reach a socket that has no file, so each side checks the other. Returns the peer's
 * process, which is 0 in another namespace, or -1 if it is another user's. */
static inline pid_t sl_trusted_peer(int socket) {
  struct ucred peer;
  bool is_known =
      getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0;
  return is_known && peer.uid == geteuid() ? peer.pid : -1;
}
