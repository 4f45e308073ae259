#include "backend/driver.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/hash.h"
#include "runtime/symbols.h"

/* From cuda.h, which the core is built without. */
enum { ATTRIBUTE_MEMORY_TYPE = 2, ATTRIBUTE_IS_MANAGED = 8, ATTRIBUTE_DEVICE_ORDINAL = 9 };
enum { MEMORY_TYPE_DEVICE = 2 };
typedef int (*pointer_query)(unsigned count, int *attributes, void **values, uintptr_t pointer);
typedef int (*context_getter)(void **context);
typedef int (*context_setter)(void *context);

static sl_function driver_function(const char *name) {
  static void *driver;
  if (!driver) driver = sl_loaded_library("/libcuda.so");
  return driver ? sl_function_in(driver, name) : NULL;
}

int sl_gpu_of_pointer(const void *pointer) {
  pointer_query query = (pointer_query)driver_function("cuPointerGetAttributes");
  int attributes[] = {ATTRIBUTE_MEMORY_TYPE, ATTRIBUTE_IS_MANAGED, ATTRIBUTE_DEVICE_ORDINAL};
  int type = 0, managed = 0, ordinal = -1;
  void *values[] = {&type, &managed, &ordinal};
  bool answered = query && query(3, attributes, values, (uintptr_t)pointer) == 0;
  return answered && type == MEMORY_TYPE_DEVICE && !managed ? ordinal : -1;
}

void *sl_current_gpu_context(void) {
  context_getter get = (context_getter)driver_function("cuCtxGetCurrent");
  void *context = NULL;
  if (get) get(&context);
  return context;
}

void sl_restore_gpu_context(void *context) {
  context_setter set = (context_setter)driver_function("cuCtxSetCurrent");
  if (set) set(context);
}

uint64_t sl_gpu_visibility(void) {
  uint64_t hash = SL_HASH_START;
  const char *variables[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};
  for (int i = 0; i < 2; i++) {
    const char *value = getenv(variables[i]);
    if (!value) value = "unset";
    hash = sl_hash(hash, value, strlen(value) + 1);
  }
  /* Slurm hides devices through cgroups, and then calls each rank's own GPU number 0. */
  char cgroups[4096];
  int file = open("/proc/self/cgroup", O_RDONLY | O_CLOEXEC);
  if (file < 0) return hash;
  ssize_t bytes = read(file, cgroups, sizeof cgroups);
  close(file);
  return sl_hash(hash, cgroups, bytes > 0 ? (size_t)bytes : 0);
}
