#include "algorithms/trsm.h"

#include "algorithms/local.h"
#include "api/arguments.h"
#include "api/place.h"
#include "api/solve_cost.h"

static void run_with_zero_alpha(sl_call *call) {
  sl_view B = sl_place(call, SL_B, 'N', SL_OVER_ROWS, SL_NOTHING);
  sl_await_operands(call);
  sl_local_scale(&call->job, SL_UPDATE, SL_ZERO, B);
  sl_return(call, SL_B, SL_WHOLE);
}

static void run(sl_call *call) {
  sl_options options = call->options;
  sl_triangle stored = sl_triangle_of(options.uplo);
  sl_diagonal diagonal = options.diag == 'U' ? SL_UNIT : SL_NON_UNIT;
  sl_scalar alpha = call->alpha;
  char op_a = options.trans_a, op_b = 'N';
  if (options.side == 'R') { /* X op(A) = B is op(A)^T X^T = B^T, or the same with ^H. */
    op_a = options.trans_a == 'N' ? 'T' : 'N';
    op_b = options.trans_a == 'C' ? 'C' : 'T';
    if (op_b == 'C') alpha = sl_conjugate(alpha);
  }
  sl_view T = sl_place(call, SL_A, op_a, SL_OVER_ROWS, sl_band_of(stored, diagonal));
  sl_view B = sl_place(call, SL_B, op_b, SL_OVER_ROWS, SL_NOTHING);
  sl_slabs slabs = sl_cut_slabs(call, B, 4);
  for (int i = 0; i < slabs.count; i++) {
    slabs.fetched[i] = sl_fetch_region(call, SL_B, SL_WHOLE, slabs.regions[i]);
  }
  for (int i = 0; i < slabs.count; i++) {
    sl_await_fetch(call, slabs.fetched[i]);
    sl_trsm(&call->job, op_a == 'N' ? stored : sl_opposite(stored), diagonal, alpha, T,
            sl_slab_of(B, slabs.regions[i]));
    sl_return_region(call, SL_B, SL_WHOLE, slabs.regions[i]);
  }
}

scalift_status scalift_trsm(char side, char uplo, char trans, char diag, scalift_scalar alpha,
                            scalift_matrix A, scalift_matrix B) {
  sl_call call = {.name = __func__, .matrix_count = 2, .matrices = {A, B}};
  call.options.side = sl_option(&call, "side", side, "LR");
  call.options.uplo = sl_option(&call, "uplo", uplo, "LU");
  call.options.trans_a = sl_option(&call, "trans", trans, "NTC");
  call.options.diag = sl_option(&call, "diag", diag, "NU");
  bool left = call.options.side == 'L';
  int64_t n = (left ? B.rows : B.cols).count, sides = (left ? B.cols : B.rows).count;
  sl_require(&call, A.rows.count == n && A.cols.count == n,
             "A must be square, with the size of B's rows (side L) or columns (side R)");
  call.alpha = sl_scalar_of(&call, alpha);
  call.run = sl_is_zero(call.alpha) ? run_with_zero_alpha : run;
  call.cost = sl_solve_cost((double)n, (double)sides, !sl_is_zero(call.alpha), 1);
  call.does_nothing = sl_is_empty(&B);
  return sl_execute(&call);
}
