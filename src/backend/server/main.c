/* scalift-server: one CUDA context for the BLAS calls of a node's ranks. A rank starts it, with the
 * listening socket as its standard input, and it ends with its last rank. */
#include <dirent.h>
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/server/guest.h"
#include "backend/server/protocol.h"

static const sl_backend *backend;
static char why_not[256];
static int guests;
static pthread_mutex_t door = PTHREAD_MUTEX_INITIALIZER;

static bool has_caller(int milliseconds) {
  return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, milliseconds) > 0;
}

static void count_guest_out(void) {
  pthread_mutex_lock(&door);
  if (--guests == 0 && !has_caller(0)) _exit(EXIT_SUCCESS);
  pthread_mutex_unlock(&door);
}

/* On the rank's own cores, which are free while it waits. */
static void *attend(void *data) {
  int socket = (int)(intptr_t)data;
  pid_t rank = sl_trusted_peer(socket);
  cpu_set_t cores;
  if (rank > 0 && sched_getaffinity(rank, sizeof cores, &cores) == 0)
    sched_setaffinity(0, sizeof cores, &cores);
  if (rank >= 0) sl_serve_guest(socket, backend, why_not);
  if (rank < 0) close(socket);
  count_guest_out();
  return NULL;
}

/* Whoever waits for the rank's files to close must not wait for the server. */
static void close_inherited_files(void) {
  DIR *files = opendir("/proc/self/fd");
  for (const struct dirent *entry; files && (entry = readdir(files));) {
    int file = (int)strtol(entry->d_name, NULL, 10);
    if (file > STDERR_FILENO && file != dirfd(files)) close(file);
  }
  if (files) closedir(files);
}

static bool is_listening(void) {
  int listens = 0;
  getsockopt(STDIN_FILENO, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
  return listens;
}

static void load_backend(char *own_path) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/libscalift_cuda.so", dirname(own_path));
  void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  backend = module ? dlsym(module, "scalift_cuda_backend") : NULL;
  if (!backend) snprintf(why_not, sizeof why_not, "%s", dlerror());
}

int main(int argc, char **argv) {
  if (argc != 1 || !is_listening()) {
    fputs("scalift-server is not a command. Scalift starts it for scalift-run --blas.\n", stderr);
    return 2;
  }
  pid_t server = fork();
  if (server != 0) _exit(server < 0);
  setsid(); /* A signal that the launcher passes to the rank's group is not for the server. */
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  close_inherited_files();
  /* Streams that share one of the GPU's queues wait for each other. */
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  load_backend(argv[0]);
  for (;;) {
    if (!has_caller(-1)) continue;
    pthread_mutex_lock(&door);
    int socket = accept(STDIN_FILENO, NULL, NULL);
    guests++;
    pthread_mutex_unlock(&door);
    pthread_t thread;
    void *data = (void *)(intptr_t)socket;  // NOLINT(performance-no-int-to-ptr)
    if (socket >= 0 && pthread_create(&thread, NULL, attend, data) == 0) {
      pthread_detach(thread);
    } else {
      close(socket);
      count_guest_out();
    }
  }
}
