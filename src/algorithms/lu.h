/* Collective over the team. No matrix is empty. Row i is swapped with row pivots[i], counted from
 * 0. The pivots are host memory, and the same on all leaders. */
#pragma once

#include "algorithms/job.h"

/* A = P L U with partial pivoting. Returns 0, or the position of the first zero pivot, from 1. */
int64_t sl_lu(sl_job *job, sl_view A, int64_t *pivots);

/* B = A^-1 B from A's factors. They may be a transposed or adjoint view. */
void sl_lu_solve(sl_job *job, sl_view LU, const int64_t *pivots, sl_view B);

/* Replaces A's factors by A^-1. They come as a transposed view. */
void sl_lu_invert(sl_job *job, sl_view LU_transposed, const int64_t *pivots);
