/* Fetches that run ahead of a leader. The dry run lists what the algorithm needs, and the real
 * run asks the mover for it in that order, as early as there is room. Nothing is collective. */
#pragma once

#include "call/operation.h"

enum { SL_MOST_FETCHES = 8 * SL_MOST_SLABS };

typedef struct {
  int operand;
  sl_view part; /* Resident, and as stored. */
  bool is_read_once, is_released;
  int predecessor; /* The fetch whose room it takes, or -1. */
  int64_t offset;  /* Of that room, in the job's memory. */
  sl_event vacated;
  sl_ticket ticket;
} sl_planned_fetch;

typedef struct sl_prefetch {
  int count, submitted;
  sl_ticket awaited;
  sl_planned_fetch fetches[SL_MOST_FETCHES];
} sl_prefetch;

/* Around each run. */
void sl_start_prefetch(sl_call *call);
void sl_end_prefetch(sl_call *call);

/* Puts both compute streams behind the arrival of a part, which is resident and as stored. Returns
 * the part where it then lies. */
sl_view sl_prefetched(sl_call *call, int operand, sl_view part);
/* A part that is read once gives up its room at that event. */
void sl_vacate(sl_call *call, int operand, sl_view part, sl_event after);

/* Between the operand and such a part of its working matrix. */
static inline sl_transfer sl_transfer_of(int operand, sl_view part, sl_band band, sl_event after) {
  return (sl_transfer){operand, part.origin[0], part.origin[1], part, .band = band, .after = after};
}
