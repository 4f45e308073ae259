/* Products of a factor and a vector that every rank has whole, in O(n^2). They use no BLAS and no
 * mover, so that they can check both. */
#pragma once

#include "algorithms/steps/job.h"
#include "comm/grid.h"
#include "move/mover.h"
#include "verify/factor.h"

/* A vector is its entries times 2^exponent, and then zeros. Their `squares` hold the root, which is
 * below 1. So no product overflows, whatever the matrices' scale. */
typedef struct {
  int64_t count;
  int exponent;
  sl_probe_entry *entries;
} sl_vector;

typedef struct {
  sl_grid *grid;
  sl_type type;
  int64_t longest; /* No vector is longer. */
  sl_job *job;     /* While the team multiplies working matrices, and not the grid the caller's. */
  sl_probe_entry *mine, *product;   /* This rank's part of x and of y, and then all of y. */
  sl_device *gpus[SL_MAX_OPERANDS]; /* Those with the caller's arrays. */
} sl_prober;

/* Not collective. Either may be followed by sl_close_prober. */
bool sl_open_prober(sl_prober *prober, sl_grid *grid, sl_type type, int64_t longest,
                    sl_problem *problem);
/* Readies it for factors on that GPU, for each of up to SL_MAX_OPERANDS. NULL on failure. */
sl_device *sl_add_gpu_to_prober(sl_prober *prober, int gpu, sl_problem *problem);
/* Reports a failure of those GPUs. */
void sl_close_prober(sl_prober *prober, sl_problem *problem);

static inline bool sl_is_dry_prober(const sl_prober *prober) {
  return prober->job && sl_is_dry_run(prober->job);
}

/* Gives x the same numbers in every run. No entry is small, so that no element can hide. */
void sl_set_random(sl_vector *x, int64_t count);
/* Collective. x = A x, where x has room for the longest. Returns false if A is not finite. In a
 * dry run it only takes memory. */
bool sl_multiply_vector(sl_prober *prober, const sl_factor *A, sl_vector *x);
