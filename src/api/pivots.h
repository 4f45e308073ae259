/* Between the caller's IPIV and the call's pivots. Both are collective over the grid. */
#pragma once

#include "api/call.h"

int64_t sl_pivot_count(const sl_call *call);
/* Returns false, on all ranks, if a pivot lies outside the matrix. */
bool sl_read_pivots(sl_call *call);
void sl_write_pivots(sl_call *call, int leader_rank);
