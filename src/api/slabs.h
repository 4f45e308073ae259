/* Cuts a placed operand, so that one slab travels while the device computes with another. Where
 * the call cannot overlap the two, there is one slab. */
#pragma once

#include "api/place.h"

enum { SL_MOST_SLABS = 16 };

typedef struct {
  int count;
  sl_region regions[SL_MOST_SLABS];
  sl_ticket fetched[SL_MOST_SLABS];
} sl_slabs;

int64_t sl_slab_width(const sl_call *call, int64_t extent, int most);
/* Into at most `most` slabs of columns. */
sl_slabs sl_cut_columns(const sl_call *call, sl_view matrix, int most);

/* Joins slabs of columns, as many at a time as the list says. */
sl_slabs sl_merge_slabs(sl_slabs slabs, const int *counts);
/* Starts to fetch it in slabs of columns. */
sl_slabs sl_fetch_slabs(sl_call *call, int operand, sl_band read, int most);

static inline sl_view sl_slab_of(sl_view matrix, sl_region slab) {
  return sl_part(matrix, slab.row, slab.col, slab.rows, slab.cols);
}

/* A product starts with panels of its inner dimension, which can be multiplied as they arrive. It
 * ends with slabs of its result, which can leave as they are finished. This is where it changes. */
int64_t sl_depth_in_panels(const sl_call *call, int64_t depth);

/* C = alpha A B + beta C */
typedef void sl_product(sl_call *call, sl_view A, sl_view B, sl_scalar beta, sl_view C);
/* Fetches B and C, which are placed, and multiplies and returns slab by slab. It skips the first
 * `done` inner indices: if there are any, the working C has a product in it already. */
void sl_multiply_in_slabs(sl_call *call, sl_product *multiply, int64_t done, sl_view A, sl_view B,
                          sl_view C);
