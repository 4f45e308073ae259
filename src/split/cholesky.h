/* Cholesky on the lower triangle of a matrix of the caller's, a block at a time. No matrix is
 * empty. */
#pragma once

#include "split/split.h"

/* A = L L^H. Returns 0, or the order of the first minor that is not positive definite. */
int64_t sl_split_cholesky(sl_split *split, sl_held A);
/* B = (L L^H)^-1 B */
void sl_split_cholesky_solve(sl_split *split, sl_held L, sl_held B);
