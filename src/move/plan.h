/* Cuts a transfer into chunks, taking the holders in turn so that they all work at once. */
#pragma once

#include "move/mover.h"

typedef struct {
  sl_overlap rows, cols;
  sl_band band;
  int64_t capacity;
  sl_cursor *cursors; /* By rank. The owner of the plan allocates them. */
  int ranks, turn, unfinished;
} sl_plan;

/* A fetch takes one copy of a replicated operand. A store goes to all. */
void sl_plan_start(sl_plan *plan, const sl_transfer *transfer, sl_view operand, bool store);
/* Returns the rank that holds the chunk, or -1 when there are no more. */
int sl_plan_next(sl_plan *plan, sl_chunk *chunk);
