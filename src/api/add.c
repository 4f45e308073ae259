/* Sums, transposes and copies between layouts. All are the mover. */
#include "api/arguments.h"
#include "api/move.h"

/* It waits until all ranks know both matrices. */
static void describe(sl_call *call) {
  const scalift_matrix *A = &call->matrices[0], *C = &call->matrices[1];
  bool plain = call->options.trans_a == 'N';
  int64_t m = C->rows.count, n = C->cols.count;
  sl_require(call, (plain ? A->rows : A->cols).count == m && (plain ? A->cols : A->rows).count == n,
             call->over ? "A and B must have one size" : "op(A) and C must have one size");
  call->does_nothing = sl_is_empty(C) || (sl_is_zero(call->alpha) && sl_is_one(call->beta));
  call->moved = SL_WHOLE;
  if (!call->options.uplo) return;
  call->moved = sl_band_of(sl_triangle_of(call->options.uplo),
                           call->options.diag == 'U' ? SL_UNIT : SL_NON_UNIT);
  if (!call->over) return;
  /* The diagonal of trmr2d ends in the last corner, if that makes the trapezoid larger. */
  if (call->options.uplo == 'U') call->moved.high += sl_max(m - n, 0);
  if (call->options.uplo == 'L') call->moved.low -= sl_max(n - m, 0);
}

static scalift_status execute(sl_call *call, char trans, scalift_scalar alpha, scalift_matrix A,
                              scalift_scalar beta, scalift_matrix C) {
  call->matrix_count = 2;
  call->matrices[0] = A;
  call->matrices[1] = C;
  call->serve = sl_serve_move;
  call->describe_move = describe;
  call->options.trans_a = sl_option(call, "trans", trans, "NTC");
  call->alpha = sl_scalar_of(call, alpha);
  call->beta = sl_scalar_of(call, beta);
  call->cost.copied = (double)C.rows.count * (double)C.cols.count;
  return sl_execute(call);
}

scalift_status scalift_geadd(char trans, scalift_scalar alpha, scalift_matrix A,
                             scalift_scalar beta, scalift_matrix C) {
  return execute(&(sl_call){.name = __func__, .letters = "AC"}, trans, alpha, A, beta, C);
}

scalift_status scalift_tradd(char uplo, char trans, scalift_scalar alpha, scalift_matrix A,
                             scalift_scalar beta, scalift_matrix C) {
  sl_call call = {.name = __func__, .letters = "AC"};
  call.options.uplo = sl_option(&call, "uplo", uplo, "LU");
  return execute(&call, trans, alpha, A, beta, C);
}

scalift_status scalift_tran(scalift_scalar alpha, scalift_matrix A, scalift_scalar beta,
                            scalift_matrix C) {
  return execute(&(sl_call){.name = __func__, .letters = "AC"}, 'T', alpha, A, beta, C);
}

scalift_status scalift_tranc(scalift_scalar alpha, scalift_matrix A, scalift_scalar beta,
                             scalift_matrix C) {
  return execute(&(sl_call){.name = __func__, .letters = "AC"}, 'C', alpha, A, beta, C);
}

static scalift_status copy_between_grids(sl_call *call, scalift_matrix A, scalift_matrix B) {
  if (!call->over)
    return sl_status_of(call->name, &(sl_problem){SL_INVALID, "all must not be NULL"});
  return execute(call, 'N', 1, A, 0, B);
}

scalift_status scalift_gemr2d(scalift_grid *all, scalift_matrix A, scalift_matrix B) {
  return copy_between_grids(&(sl_call){.name = __func__, .over = all}, A, B);
}

scalift_status scalift_trmr2d(scalift_grid *all, char uplo, char diag, scalift_matrix A,
                              scalift_matrix B) {
  sl_call call = {.name = __func__, .over = all};
  call.options.uplo = sl_option(&call, "uplo", uplo, "LU");
  call.options.diag = sl_option(&call, "diag", diag, "NU");
  return copy_between_grids(&call, A, B);
}
