#include "api/pivots.h"

#include <inttypes.h>

int64_t sl_pivot_count(const sl_call *call) {
  const scalift_matrix *A = &call->matrices[SL_A];
  return call->pivot_use == SL_NO_PIVOTS ? 0 : sl_min(A->rows.count, A->cols.count);
}

/* This rank's entry for a row of the submatrix, or NULL. */
static int *entry_of(const sl_call *call, sl_axis whole_rows, int64_t row) {
  row += call->matrices[SL_A].rows.start - 1;
  if (sl_owner(whole_rows, row) != whole_rows.me) return NULL;
  return &call->ipiv[sl_local_before(whole_rows, row)];
}

bool sl_read_pivots(sl_call *call) {
  const scalift_matrix *A = &call->matrices[SL_A];
  sl_axis rows = sl_whole_view(A).rows;
  int64_t count = sl_pivot_count(call);
  for (int64_t i = 0; i < count; i++) {
    const int *entry = entry_of(call, rows, i);
    call->pivots[i] = entry ? *entry - A->rows.start : INT64_MIN;
  }
  sl_maximum(A->grid, A->grid->comm, call->pivots, count);
  for (int64_t i = 0; i < count; i++) {
    if (call->pivots[i] >= 0 && call->pivots[i] < A->rows.count) continue;
    return sl_fail(&call->problem, SL_INVALID, "ipiv must name rows of A, not row %" PRId64,
                   call->pivots[i] + A->rows.start);
  }
  return true;
}

void sl_write_pivots(sl_call *call, int leader_rank) {
  const scalift_matrix *A = &call->matrices[SL_A];
  sl_axis rows = sl_whole_view(A).rows;
  int64_t count = sl_pivot_count(call);
  MPI_Bcast(call->pivots, (int)count, MPI_INT64_T, leader_rank, A->grid->comm);
  for (int64_t i = 0; i < count; i++) {
    int *entry = entry_of(call, rows, i);
    if (entry) *entry = (int)(call->pivots[i] + A->rows.start);
  }
}
