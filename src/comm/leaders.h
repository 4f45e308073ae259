/* Which of a node's ranks drives which of its GPUs. */
#pragma once

#include "backend/backend.h"

/* One rank of the node. */
typedef struct {
  uint64_t gpus[SL_MAX_GPUS]; /* Ids, by this rank's ordinals. */
  int gpu_count;
  int preferred; /* The ordinal of a GPU that it uses already, or -1. */
  /* The result: the GPU that it leads, or -1, and its place in the node's line of leaders. */
  int ordinal, seniority;
  int spares[SL_MAX_GPUS - 1], spare_count; /* The ordinals of further GPUs that fall to it. */
} sl_sighting;

/* Gives each GPU up to `copies` leaders. GPUs that are in use come first, then the others, from
 * number `rotation` on. A GPU that finds no free rank becomes a spare of a leader that sees it. */
void sl_choose_leaders(sl_sighting *ranks, int count, int copies, int rotation);
