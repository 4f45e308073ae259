/* Triangles of the caller's, a block at a time. No matrix is empty. */
#pragma once

#include "split/load.h"

typedef struct {
  sl_triangle triangle;
  sl_diagonal diagonal;
  sl_held T;
} sl_held_triangle;

/* B = alpha T^-1 B */
void sl_split_trsm(sl_split *split, sl_scalar alpha, sl_held_triangle T, sl_held B);
/* B = alpha T B */
void sl_split_trmm(sl_split *split, sl_scalar alpha, sl_held_triangle T, sl_held B);

/* One step of substitution in a loaded B. `panel` has B's rows: a triangle, and all under a lower
 * one or over an upper one. */
void sl_substitute(sl_worker *worker, sl_held_triangle panel, sl_view B);

/* The position of the first zero on the diagonal, from 1, or else 0. */
int64_t sl_split_first_zero(sl_split *split, sl_held T);
