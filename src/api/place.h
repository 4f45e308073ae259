/* An operation's steps on a leader: place each operand, await them, compute, return the outputs.
 *
 * To hide the bus behind the compute, do the same a slab of columns at a time. */
#pragma once

#include "api/call.h"

/* op(operand) in the working layout, with its rows dealt in the given direction. Starts to fetch
 * the band of the operand that is `read`. */
sl_view sl_place(sl_call *call, int operand, char op, sl_direction rows_over, sl_band read);

/* Puts the compute streams behind all fetches. */
void sl_await_operands(sl_call *call);

/* Starts to store a band of a placed operand. The first store commits the call, unless some leader
 * has failed. */
void sl_return(sl_call *call, int operand, sl_band written);

/* Of op(operand), as sl_place returned it. */
typedef struct {
  int64_t row, col, rows, cols;
} sl_region;

enum { SL_MOST_SLABS = 16 };

typedef struct {
  int count;
  sl_region regions[SL_MOST_SLABS];
  sl_ticket fetched[SL_MOST_SLABS];
} sl_slabs;

/* Cuts a placed matrix into at most `most` slabs of columns. It stays whole where that would not
 * pay. */
sl_slabs sl_cut_slabs(const sl_call *call, sl_view matrix, int most);

sl_ticket sl_fetch_region(sl_call *call, int operand, sl_band read, sl_region region);
/* Puts the compute streams behind that fetch, and all earlier ones. */
void sl_await_fetch(sl_call *call, sl_ticket fetch);
void sl_return_region(sl_call *call, int operand, sl_band written, sl_region region);

static inline sl_view sl_slab_of(sl_view matrix, sl_region slab) {
  return sl_cols(matrix, slab.col, slab.cols);
}
