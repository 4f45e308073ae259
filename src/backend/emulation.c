#include "backend/emulation.h"

#include <math.h>

#include "runtime/clock.h"

enum { TRIAL_ORDER = 1024 };          /* The side of a tile, and so the depth of most products. */
static const double least_gain = 1.5; /* Emulation also takes memory. */

static void submit(sl_device *device, sl_task task) { sl_submit(device, SL_UPDATE, &task); }

/* The first run loads the kernels. */
static double seconds_of(sl_device *device, sl_task task) {
  double least = INFINITY;
  for (int run = 0; run < 3; run++) {
    sl_finish(device, SL_UPDATE);
    double start = sl_now();
    submit(device, task);
    sl_finish(device, SL_UPDATE);
    least = fmin(least, sl_now() - start);
  }
  return least;
}

/* Of the absolute values of A, which has no padding. `scratch` gets it first. */
static double largest_of(sl_device *device, sl_block A, sl_block scratch) {
  double largest = NAN;
  A.ld = A.rows *= A.cols;
  A.cols = scratch.rows = scratch.cols = 1;
  submit(device, (sl_task){SL_NORMS, .a = A, .c = scratch, .alpha = SL_ONE, .band = SL_WHOLE,
                           .measure = SL_LARGEST});
  sl_read_back(device, SL_UPDATE, &largest, scratch.data, sizeof largest);
  sl_finish(device, SL_UPDATE);
  return largest;
}

sl_emulation_trial sl_try_emulation(sl_device *device, int64_t order) {
  sl_emulation_trial trial = {0};
  int64_t bytes = order * order * (int64_t)sizeof(double);
  char *memory = sl_allocate(device, 3 * bytes);
  if (!memory) return trial;
  sl_block A = {SL_DOUBLE, .data = memory, order, order, order}, native = A, emulated = A;
  native.data += bytes;
  emulated.data += 2 * bytes;
  sl_view view = sl_view_of_block(A);
  submit(device, (sl_task){SL_RANDOM, .c = A, .random = {1, view.rows, view.cols}});
  sl_task product = {SL_GEMM, A, A, native, .alpha = SL_ONE};
  trial.native_seconds = seconds_of(device, product);
  product.c = emulated;
  product.may_emulate = true;
  trial.emulated_seconds = seconds_of(device, product);
  submit(device, (sl_task){SL_ADD, .a = native, .c = emulated, .alpha = SL_MINUS_ONE,
                           .beta = SL_ONE, .band = SL_WHOLE});
  /* The terms are positive, so rounding errors add up like a random walk. */
  double bound = 4 * sqrt((double)order) * sl_epsilon(SL_DOUBLE) * largest_of(device, native, A);
  trial.is_right = largest_of(device, emulated, A) <= bound && sl_ok(&device->problem);
  sl_release(device, memory);
  return trial;
}

void sl_choose_arithmetic(sl_device *device) {
  if (device->emulation != SL_EMULATION_UNTRIED || !sl_is_working(device)) return;
  device->emulation = SL_STAYS_NATIVE;
  if (!device->backend->offers_emulation || !device->backend->offers_emulation(device->context))
    return;
  sl_emulation_trial trial = sl_try_emulation(device, TRIAL_ORDER);
  if (trial.is_right && least_gain * trial.emulated_seconds < trial.native_seconds)
    device->emulation = SL_EMULATES;
  device->problem = (sl_problem){0}; /* An older cuBLAS refuses, and the call can do without. */
}
