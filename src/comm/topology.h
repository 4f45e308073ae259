/* Finds a grid's nodes, GPUs and leaders. */
#pragma once

#include "comm/grid.h"

/* Collective. Fills `grid->topology` the first time, and returns whether there are leaders. Without
 * a GPU, each node's host stands in for one if `accept_host`. `data_gpu` is the ordinal of the GPU
 * with this rank's arrays, or -1. */
bool sl_find_topology(sl_grid *grid, bool accept_host, int data_gpu, sl_problem *problem);

/* Collective, and quick. The ranks that would look for GPUs do so in the background, and each opens
 * the one that it would lead. */
void sl_start_gpus_early(sl_grid *grid);

/* Not collective. NULL, with the cause, if it cannot be loaded. */
const sl_backend *sl_backend_for(bool for_gpus, bool uses_server, sl_problem *problem);
