#include "stand_in.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "comm/grid.h"
#include "runtime/clock.h"

/* Weak, so that the linker exports them from a program that has a static BLACS. */
extern void blacs_gridinfo_(const void *context, void *rows, void *cols, void *row, void *col)
    __attribute__((weak));
extern void blacs_get_(const int *context, const int *what, int *value) __attribute__((weak));

static struct {
  __typeof__(blacs_gridinfo_) *gridinfo;
  __typeof__(blacs_get_) *get;
  bool has_wide_integers;
} blacs;

/* The reference calls its own routines through the PLT, which brings them here. */
static _Thread_local int forwarding_depth;

static sl_function find_in_scalapack(const char *symbol) {
  sl_function found = sl_find_function(symbol, &blacs);
  if (found) return found;
  sl_warn(
      "the program has no ScaLAPACK with %s. Link one after libscalift_scalapack, behind "
      "-Wl,--no-as-needed. For a static one, see scalift-rename.",
      symbol);
  exit(EXIT_FAILURE);
}

static void find_blacs(void) {
  blacs.gridinfo =
      blacs_gridinfo_ ?: (__typeof__(blacs.gridinfo))find_in_scalapack("blacs_gridinfo_");
  blacs.get = blacs_get_ ?: (__typeof__(blacs.get))find_in_scalapack("blacs_get_");
  /* For context -1 it answers -1, in as many bytes as its integers have. */
  int64_t no_context = -1, answers[4] = {0};
  blacs.gridinfo(&no_context, &answers[0], &answers[1], &answers[2], &answers[3]);
  blacs.has_wide_integers = answers[0] == -1;
}

static sl_tally *tally_of(routine *called) {
  if (called->tally) return called->tally;
  char name[sizeof called->tally->routine];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(called->symbol, "_"), called->symbol);
  return called->tally = scalift_private_tally(name);
}

static bool refuse(stand_in *call, sl_reason reason) {
  call->routine->tally->forwarded[reason]++;
  return false;
}

bool find_place(int context, int shape[2], int place[2]) {
  blacs.gridinfo(&context, &shape[0], &shape[1], &place[0], &place[1]);
  return place[0] >= 0 && place[0] < shape[0] && place[1] >= 0 && place[1] < shape[1];
}

bool enter_context(stand_in *call, routine *called, integer context) {
  *call = (stand_in){.routine = called, .counted = forwarding_depth == 0};
  if (!call->counted) return false;
  sl_tally *tally = tally_of(called);
  if (!blacs.get) find_blacs();
  if (blacs.has_wide_integers) {
    scalift_private_want_report();
    return refuse(call, SL_WIDE_INTEGERS);
  }
  call->context = *context;
  if (!find_place(call->context, call->shape, call->place)) return refuse(call, SL_OUTSIDE_GRID);
  int communicator;
  blacs.get(&call->context, &(int){10}, &communicator);
  call->grid = scalift_private_offer(MPI_Comm_f2c(communicator), call->shape, call->place, tally);
  return call->grid != NULL;
}

void require(const stand_in *call, bool condition) {
  if (!condition && is_valid_so_far(call)) call->grid->offer.objection = SL_INVALID;
}

bool is_valid_so_far(const stand_in *call) { return call->grid->offer.objection == SL_NO_PROBLEM; }

void mark_as_query(stand_in *call) {
  call->is_query = true;
  call->grid->offer.objection = SL_QUERY;
}

sl_function start_forwarding(stand_in *call) {
  routine *called = call->routine;
  if (!called->reference) called->reference = find_in_scalapack(called->symbol);
  if (call->counted) call->forwarded_at = sl_now();
  forwarding_depth++;
  return called->reference;
}

void end_forwarding(const stand_in *call) {
  forwarding_depth--;
  if (call->counted) call->routine->tally->forwarded_seconds += sl_now() - call->forwarded_at;
}
