#include "comm/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "backend/device.h"
#include "runtime/clock.h"
#include "runtime/process.h"

#define RING_NAME "scalift-ring"

/* A ring in this process's address space. All its users share the one mapping. */
typedef struct mapping {
  sl_ring *ring;
  sl_ring_address address;
  int users;
  struct mapping *next;
} mapping;

static mapping own; /* The head of the list. */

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
  sl_lock_tables();
  if (!own.ring) own.ring = create(&own.address, problem);
  own.users += own.ring != NULL;
  *address = own.address;
  sl_unlock_tables();
  return own.ring;
}

int sl_own_ring_file(void) { return (int)own.address.file; }

static sl_ring *map_peers_file(sl_ring_address address, sl_problem *problem) {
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
  munmap(ring, sizeof *ring);
  return NULL;
}

static mapping *add_mapping(sl_ring_address address, sl_problem *problem) {
  mapping *added = malloc(sizeof *added);
  if (!added) sl_fail(problem, SL_NO_MEMORY, "out of host memory");
  sl_ring *ring = added ? map_peers_file(address, problem) : NULL;
  if (!ring) {
    free(added);
    return NULL;
  }
  *added = (mapping){ring, address, 0, own.next};
  return own.next = added;
}

sl_ring *sl_map_ring(sl_ring_address address, sl_problem *problem) {
  sl_lock_tables();
  mapping *found = own.next;
  while (found && memcmp(&found->address, &address, sizeof address) != 0) found = found->next;
  if (!found) found = add_mapping(address, problem);
  if (found) found->users++;
  sl_unlock_tables();
  return found ? found->ring : NULL;
}

void sl_leave_ring(sl_ring *ring) {
  if (!ring) return;
  sl_lock_tables();
  mapping *before = NULL, *found = &own;
  while (found->ring != ring) before = found, found = found->next;
  if (--found->users == 0 && before) {
    before->next = found->next;
    munmap(ring, sizeof *ring);
    free(found);
  }
  sl_unlock_tables();
}

void sl_free_idle_memory(void) {
  sl_lock_tables();
  sl_ring *idle = own.users == 0 ? own.ring : NULL;
  sl_unlock_tables();
  sl_trim_devices(idle);
  if (!idle) return;
  munmap(idle, sizeof *idle);
  close((int)own.address.file);
  own.ring = NULL;
  own.address = (sl_ring_address){0};
}
