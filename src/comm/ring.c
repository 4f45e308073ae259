#include "comm/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/clock.h"

#define RING_NAME "scalift-ring"

static sl_ring *fail(sl_problem *problem, const char *step) {
  sl_fail(problem, SL_NO_RING, "%s: %s", step, strerror(errno));
  return NULL;
}

static sl_ring *map_file(int file, sl_problem *problem) {
  void *ring = mmap(NULL, sizeof(sl_ring), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return ring == MAP_FAILED ? fail(problem, "mmap") : ring;
}

static sl_ring *create(sl_ring_address *address, sl_problem *problem) {
  struct rlimit limit; /* Passing it would raise SIGXFSZ. */
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(sl_ring)) {
    sl_fail(problem, SL_NO_RING, "`ulimit -f` is below its %zu bytes", sizeof(sl_ring));
    return NULL;
  }
  int file = memfd_create(RING_NAME, MFD_CLOEXEC);
  if (file < 0) return fail(problem, "memfd_create");
  sl_ring *ring =
      ftruncate(file, sizeof *ring) ? fail(problem, "ftruncate") : map_file(file, problem);
  if (!ring) {
    close(file);
    return NULL;
  }
  ring->token = (int64_t)(sl_now() * 1e9);
  *address = (sl_ring_address){getpid(), file, ring->token};
  return ring;
}

sl_ring *sl_own_ring(sl_ring_address *address, sl_problem *problem) {
  static sl_ring *ring;
  static sl_ring_address own;
  if (!ring) ring = create(&own, problem);
  *address = own;
  return ring;
}

sl_ring *sl_map_ring(sl_ring_address address, sl_problem *problem) {
  /* In another PID namespace the path can name anything, hence the checks of name and token. */
  char path[64], target[64] = "";
  snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)address.pid, (int)address.file);
  if (readlink(path, target, sizeof target - 1) < 0 || !strstr(target, "memfd:" RING_NAME)) {
    return NULL;
  }
  int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return NULL;
  sl_ring *ring = map_file(file, problem);
  close(file);
  if (!ring || ring->token == address.token) return ring;
  sl_unmap_ring(ring);
  return NULL;
}

void sl_unmap_ring(sl_ring *ring) { munmap(ring, sizeof *ring); }
