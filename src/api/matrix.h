/* The public description of a matrix, in the terms of the layout layer. */
#pragma once

#include "layout/view.h"
#include "scalift.h"

/* The whole dimension, on a grid with `procs` processes in its direction. */
static inline sl_axis sl_axis_of(scalift_dimension dimension, int procs, int me,
                                 sl_direction direction) {
  return (sl_axis){.extent = dimension.extent,
                   .first = dimension.first_block,
                   .block = dimension.block,
                   .source = dimension.source,
                   .procs = procs,
                   .me = me,
                   .direction = direction};
}

static inline bool sl_is_empty(const scalift_matrix *A) {
  return A->rows.count == 0 || A->cols.count == 0;
}

/* Which of ScaLAPACK's rules for a matrix it breaks on this rank, or NULL. */
const char *sl_broken_rule(const scalift_matrix *A);

/* For a valid matrix. */
sl_view sl_whole_view(const scalift_matrix *A);
sl_view sl_view_of(const scalift_matrix *A);

/* Both name the same elements of one array. */
bool sl_is_same(const scalift_matrix *A, const scalift_matrix *B);
/* They have elements in common, as far as this rank can tell. They need not be valid. */
bool sl_overlap_here(const scalift_matrix *A, const scalift_matrix *B);
