/* Divide and conquer for a real symmetric tridiagonal matrix.
 *
 * Its vectors are a product of one matrix per level of merges, and each of those is a few numbers
 * per row. Going up the levels finds these numbers and the eigenvalues, in n^2 steps. Going down
 * makes any k vectors in at most 2 k n^2 flops, and needs nothing from other leaders. The host
 * waits for the device once, between the two. All work is on the panel stream. */
#pragma once

#include "algorithms/steps/job.h"

typedef struct {
  sl_type type; /* Real. */
  sl_view values;
  sl_merge_record record; /* It lies right behind the values. */
  bool has_vectors;       /* They were wanted, and no leader's device had failed. */
  int leaf_level;
  sl_view leaves;      /* The vectors of that level's merges, as rows, side by side. */
  const int *deflated; /* The host's copy of the record's counts. */
} sl_merges;

/* Collective over the team. A team of one waits for nothing. The first leader has the diagonal and
 * the subdiagonal in the two rows of T. Their elements are at most of the order of n. */
sl_merges sl_start_merges(sl_job *job, sl_view T, bool wants_vectors);

/* Collective over the team. Waits, and puts the eigenvalues of T / scale on the host, ascending. */
void sl_tridiagonal_values(sl_job *job, sl_merges *merges, double scale, double *values);

/* Not collective. Row i of Z^T, which this leader holds without flags, becomes the vector of the
 * eigenvalue with the index wanted[i], which is on the host. More slabs take less memory and more
 * launches. */
void sl_tridiagonal_vectors(sl_job *job, const sl_merges *merges, const int64_t *wanted,
                            int64_t slabs, sl_view Z_transposed);
