/* Linked into a copy of the core with --wrap, so that a test can describe the node.
 *
 *   MOCK_ROOT       a folder that stands for / in paths under /sys and /dev
 *   MOCK_NUMA_NODE  the node of this rank's cores
 *   MOCK_CPU_SPEED  how many times as quick as forecast the reference is
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../variables.h"
#include "route/calibration.h"

static const char *rooted(const char *path) {
  static _Thread_local char moved[512];
  if (strncmp(path, "/sys/", 5) != 0 && strncmp(path, "/dev/", 5) != 0) return path;
  snprintf(moved, sizeof moved, "%s%s", variable_or("MOCK_ROOT", "/nonexistent"), path);
  return moved;
}

FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode) {
  return __real_fopen(*mode == 'r' ? rooted(path) : path, mode);
}

int __real_access(const char *path, int mode);
int __wrap_access(const char *path, int mode) {
  return strcmp(path, "/proc/driver/nvidia") == 0 ? 0 : __real_access(rooted(path), mode);
}

int __wrap_getcpu(unsigned *cpu, unsigned *node) {
  if (cpu) *cpu = 0;
  *node = (unsigned)strtoul(variable_or("MOCK_NUMA_NODE", "0"), NULL, 10);
  return 0;
}

/* Or a call's route would depend on the cores and the BLAS of the machine that runs the test. */
void __real_sl_calibrate(const sl_kind_of_call *kind, sl_path_taken path, double seconds);
void __wrap_sl_calibrate(const sl_kind_of_call *kind, sl_path_taken path, double seconds) {
  double speed = strtod(variable_or("MOCK_CPU_SPEED", "1"), NULL);
  __real_sl_calibrate(kind, path, path == SL_FORWARDED ? kind->forecast[path] / speed : seconds);
}
