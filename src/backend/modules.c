#include "backend/modules.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/driver.h"
#include "backend/host/host.h"
#include "backend/start.h"
#include "runtime/process.h"
#include "runtime/symbols.h"

typedef struct {
  const char *file, *symbol, *needs;
  sl_reason reason;
  const void *_Atomic table;
  sl_problem failure;
} module;

static module cuda = {.file = "libscalift_cuda.so",
                      .symbol = "scalift_cuda_backend",
                      .needs = "CUDA",
                      .reason = SL_NO_GPU};
static module nccl = {.file = "libscalift_nccl.so",
                      .symbol = "scalift_nccl_library",
                      .needs = "NCCL",
                      .reason = SL_NO_TRANSPORT};

void sl_path_beside_core(const char *file, char path[SL_MODULE_PATH_BYTES]) {
  /* The loader noted the folder as an absolute path, which holds after the program's chdir. */
  char folder[PATH_MAX] = "";
  void *self = sl_library_at(&cuda);
  if (self) dlinfo(self, RTLD_DI_ORIGIN, folder);
  snprintf(path, SL_MODULE_PATH_BYTES, "%s/%s", folder, file);
}

static bool find_file(const module *wanted, char path[SL_MODULE_PATH_BYTES], sl_problem *problem) {
  sl_path_beside_core(wanted->file, path);
  return access(path, F_OK) == 0 ||
         sl_fail(problem, wanted->reason, "Scalift was built without %s: there is no %s",
                 wanted->needs, path);
}

static sl_problem plain_lack_of_gpus;

/* The driver makes its device files on first use, but its folder in /proc at once. WSL has dxg. */
static void look_for_signs_of_gpus(void) {
  char path[SL_MODULE_PATH_BYTES];
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  if (access("/proc/driver/nvidia", F_OK) != 0 && access("/dev/nvidiactl", F_OK) != 0 &&
      access("/dev/dxg", F_OK) != 0)
    sl_fail(&plain_lack_of_gpus, SL_NO_GPU, "no NVIDIA driver is running");
  if (visible && !*visible)
    sl_fail(&plain_lack_of_gpus, SL_NO_GPU, "CUDA_VISIBLE_DEVICES is empty");
  find_file(&cuda, path, &plain_lack_of_gpus);
}

bool sl_may_have_gpu(sl_problem *problem) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, look_for_signs_of_gpus);
  return sl_ok(&plain_lack_of_gpus) ||
         (problem && sl_fail(problem, SL_NO_GPU, "%s", plain_lack_of_gpus.text));
}

static void open_module(module *wanted) {
  char path[SL_MODULE_PATH_BYTES];
  if (!find_file(wanted, path, &wanted->failure)) return;
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (library) wanted->table = dlsym(library, wanted->symbol);
  if (!wanted->table) sl_fail(&wanted->failure, wanted->reason, "%s", dlerror());
}

static const void *load(module *wanted, sl_problem *problem) {
  if (!wanted->table && sl_ok(&wanted->failure)) open_module(wanted);
  if (!wanted->table) sl_fail(problem, wanted->reason, "%s", wanted->failure.text);
  return wanted->table;
}

const sl_backend *sl_load_cuda(sl_problem *problem) {
  sl_finish_start();
  return load(&cuda, problem);
}

const sl_link_library *sl_load_nccl(sl_problem *problem) { return load(&nccl, problem); }
const sl_backend *sl_cuda_if_loaded(void) { return cuda.table; }

sl_device *sl_open_gpu_of_array(int ordinal, void *stream, sl_problem *problem) {
  const sl_backend *backend = sl_load_cuda(problem);
  sl_device *device = backend ? sl_open_device(backend, ordinal, problem) : NULL;
  if (device) sl_synchronize(device, stream);
  return device;
}

sl_device *sl_open_device_of_array(int ordinal, void *stream, sl_problem *problem) {
  return ordinal < 0 ? sl_open_device(&sl_host_backend, 0, problem)
                     : sl_open_gpu_of_array(ordinal, stream, problem);
}

void sl_copy_anywhere(void *to, const void *from, size_t bytes, void *stream, sl_problem *problem) {
  int gpus[] = {sl_gpu_of_array(to, stream), sl_gpu_of_array(from, stream)};
  if (gpus[0] < 0 && gpus[1] < 0) {
    memmove(to, from, bytes);
    return;
  }
  sl_device *device = NULL;
  sl_lock_resources();
  for (int i = 0; i < 2; i++) {
    if (gpus[i] >= 0) device = sl_open_gpu_of_array(gpus[i], stream, problem);
  }
  if (device && sl_ok(problem)) {
    sl_copy(device, SL_HOLDER, to, from, (int64_t)bytes);
    sl_finish(device, SL_HOLDER);
    *problem = device->problem;
  }
  sl_unlock_resources();
}
