/* Linked into a copy of the core with --wrap, so that a test can fail its nth allocation. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

__attribute__((visibility("default"))) int mock_allocations_until_failure;

__attribute__((visibility("default"))) bool mock_allocation_fails(void) {
  if (mock_allocations_until_failure == 0 || --mock_allocations_until_failure > 0) return false;
  errno = ENOMEM;
  return true;
}

#define WRAP(type, name, failure, parameters, ...)                         \
  type __real_##name parameters;                                           \
  type __wrap_##name parameters {                                          \
    return mock_allocation_fails() ? failure : __real_##name(__VA_ARGS__); \
  }

WRAP(void *, malloc, NULL, (size_t bytes), bytes)
WRAP(void *, calloc, NULL, (size_t count, size_t size), count, size)
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t bytes), alignment, bytes)
WRAP(int, memfd_create, -1, (const char *name, unsigned flags), name, flags)
WRAP(void *, mmap, MAP_FAILED,
     (void *at, size_t bytes, int access, int flags, int file, off_t offset), at, bytes, access,
     flags, file, offset)
