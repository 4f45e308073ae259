#include "split/cholesky.h"

#include "algorithms/cholesky.h"
#include "split/products.h"
#include "split/triangular.h"

static sl_held general(sl_held A) {
  A.hermitian = false;
  return sl_held_within(SL_WHOLE, A);
}

static int64_t factor_in_one_block(sl_split *split, sl_held A) {
  sl_worker *worker = split->workers;
  sl_begin_pass(split, A.rows / 8); /* A team's panels come on top of the room. */
  sl_take_pool(worker, SL_BLOCKS, sl_buffer_bytes(worker, A.rows, A.cols), 1);
  sl_view L = sl_load(worker, SL_BLOCKS, A);
  sl_await_loads(worker);
  int64_t info = sl_cholesky(&worker->job, L), done = info ? info - 1 : A.rows;
  sl_store_block(worker, sl_part(L, 0, 0, done, done), sl_held_part(A, 0, 0, done, done));
  sl_end_pass(split);
  return info;
}

// NOLINTNEXTLINE(misc-no-recursion)
int64_t sl_split_cholesky(sl_split *split, sl_held A) {
  if (A.rows * A.cols <= split->room) return factor_in_one_block(split, A);
  int64_t half = A.rows / 2, rest = A.rows - half;
  sl_held A11 = sl_held_part(A, 0, 0, half, half),
          A21 = general(sl_held_part(A, half, 0, rest, half));
  sl_held A22 = sl_held_part(A, half, half, rest, rest);
  int64_t info = sl_split_cholesky(split, A11);
  if (info) return info;
  /* L21 = A21 L11^-H, and A22 -= L21 L21^H */
  sl_split_trsm(split, SL_ONE, (sl_held_triangle){SL_LOWER, SL_NON_UNIT, general(A11)},
                sl_held_apply('C', A21));
  sl_split_rank_k(split, SL_MINUS_ONE, A21, NULL, SL_ONE, A22);
  info = sl_split_cholesky(split, A22);
  return info ? half + info : 0;
}

void sl_split_cholesky_solve(sl_split *split, sl_held L, sl_held B) {
  sl_split_trsm(split, SL_ONE, (sl_held_triangle){SL_LOWER, SL_NON_UNIT, general(L)}, B);
  sl_split_trsm(split, SL_ONE,
                (sl_held_triangle){SL_UPPER, SL_NON_UNIT, sl_held_apply('C', general(L))}, B);
}
