#include "algorithms/lu.h"

#include "algorithms/triangular.h"
#include "api/arguments.h"
#include "api/place.h"
#include "api/solve_cost.h"

static sl_cost factor_cost(const scalift_matrix *A) {
  double m = (double)A->rows.count, n = (double)A->cols.count, steps = m < n ? m : n;
  return (sl_cost){.flops = 2 * steps * (m * n - (m + n) * steps / 2 + steps * steps / 3),
                   .placed = m * n,
                   .returned = m * n,
                   .held = m * n,
                   .serial_steps = steps,
                   .rows = 2 * m - steps,
                   .cols = 2 * n - steps,
                   .depth = steps / 2};
}

static void factor(sl_call *call) {
  bool solves = call->matrix_count == 2 && !sl_is_empty(&call->matrices[SL_B]);
  sl_view A = sl_place(call, SL_A, 'N', SL_OVER_ROWS, SL_WHOLE);
  sl_view B = solves ? sl_place(call, SL_B, 'N', SL_OVER_ROWS, SL_WHOLE) : A;
  sl_await_operands(call);
  call->info = sl_lu(&call->job, A, call->pivots);
  if (solves && call->info == 0) {
    sl_lu_solve(&call->job, A, call->pivots, B);
    sl_return(call, SL_B, SL_WHOLE);
  }
  sl_return(call, SL_A, SL_WHOLE);
}

static void solve(sl_call *call) {
  sl_view LU = sl_place(call, SL_A, call->options.trans_a, SL_OVER_ROWS, SL_WHOLE);
  sl_view B = sl_place(call, SL_B, 'N', SL_OVER_ROWS, SL_WHOLE);
  sl_await_operands(call);
  sl_lu_solve(&call->job, LU, call->pivots, B);
  sl_return(call, SL_B, SL_WHOLE);
}

static void invert(sl_call *call) {
  sl_view LU = sl_place(call, SL_A, 'T', SL_OVER_ROWS, SL_WHOLE);
  sl_await_operands(call);
  if ((call->info = sl_first_zero(&call->job, LU))) return;
  sl_lu_invert(&call->job, LU, call->pivots);
  sl_return(call, SL_A, SL_WHOLE);
}

static scalift_status execute_factor(sl_call *call, int *ipiv, int *info) {
  call->run = factor;
  call->pivot_use = SL_WRITES_PIVOTS;
  call->ipiv = ipiv;
  call->does_nothing = sl_is_empty(&call->matrices[SL_A]);
  sl_require_info(call, info);
  return sl_execute(call);
}

scalift_status scalift_getrf(scalift_matrix A, int *ipiv, int *info) {
  sl_call call = {.name = __func__, .matrix_count = 1, .matrices = {A}, .cost = factor_cost(&A)};
  return execute_factor(&call, ipiv, info);
}

scalift_status scalift_gesv(scalift_matrix A, int *ipiv, scalift_matrix B, int *info) {
  sl_call call = {.name = __func__, .matrix_count = 2, .matrices = {A, B}};
  sl_require_system(&call);
  call.cost = sl_driver_cost(factor_cost(&A), (double)B.rows.count, (double)B.cols.count);
  return execute_factor(&call, ipiv, info);
}

scalift_status scalift_getrs(char trans, scalift_matrix A, const int *ipiv, scalift_matrix B) {
  sl_call call = {.name = __func__,
                  .run = solve,
                  .matrix_count = 2,
                  .matrices = {A, B},
                  .pivot_use = SL_READS_PIVOTS,
                  .ipiv = (int *)ipiv,
                  .cost = sl_solve_cost((double)B.rows.count, (double)B.cols.count, 2, 2),
                  .does_nothing = sl_is_empty(&B)};
  call.options.trans_a = sl_option(&call, "trans", trans, "NTC");
  sl_require_system(&call);
  return sl_execute(&call);
}

scalift_status scalift_getri(scalift_matrix A, const int *ipiv, int *info) {
  sl_call call = {.name = __func__,
                  .run = invert,
                  .matrix_count = 1,
                  .matrices = {A},
                  .pivot_use = SL_READS_PIVOTS,
                  .ipiv = (int *)ipiv};
  sl_describe_inverse(&call, 4.0 / 3, 2, info);
  return sl_execute(&call);
}
