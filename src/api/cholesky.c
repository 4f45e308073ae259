#include "algorithms/cholesky.h"

#include "api/arguments.h"
#include "api/place.h"
#include "api/solve_cost.h"

static sl_cost factor_cost(const scalift_matrix *A) {
  double n = (double)A->rows.count;
  return (sl_cost){.flops = n * n * n / 3,
                   .placed = n * n / 2,
                   .returned = n * n / 2,
                   .held = n * n,
                   .serial_steps = n / 4,
                   .rows = n,
                   .cols = n,
                   .depth = n / 2};
}

static sl_band stored_band(const sl_call *call) {
  return sl_band_of(sl_triangle_of(call->options.uplo), SL_NON_UNIT);
}

/* An upper triangle is read as its adjoint. */
static sl_view place_as_lower(sl_call *call, sl_band read) {
  return sl_place(call, SL_A, call->options.uplo == 'L' ? 'N' : 'C', SL_OVER_ROWS, read);
}

static void factor(sl_call *call) {
  sl_view A = place_as_lower(call, SL_NOTHING);
  sl_slabs slabs = sl_cut_slabs(call, A, SL_MOST_SLABS);
  for (int i = 0; i < slabs.count; i++) {
    slabs.fetched[i] = sl_fetch_region(call, SL_A, stored_band(call), slabs.regions[i]);
  }
  bool solves = call->matrix_count == 2 && !sl_is_empty(&call->matrices[SL_B]);
  sl_view B = solves ? sl_place(call, SL_B, 'N', SL_OVER_ROWS, SL_WHOLE) : A;
  for (int i = 0; i < slabs.count && call->info == 0; i++) {
    sl_region done = slabs.regions[i];
    sl_await_fetch(call, slabs.fetched[i]);
    call->info = sl_cholesky_columns(&call->job, A, done.col, done.cols);
    if (call->info) { /* Only the minor before the failure is of use. */
      done.rows = call->info - 1;
      done.cols = done.rows - done.col;
    }
    sl_return_region(call, SL_A, stored_band(call), done);
  }
  if (!solves || call->info) return;
  sl_await_operands(call);
  sl_cholesky_solve(&call->job, A, B);
  sl_return(call, SL_B, SL_WHOLE);
}

static void solve(sl_call *call) {
  sl_view L = place_as_lower(call, stored_band(call));
  sl_view B = sl_place(call, SL_B, 'N', SL_OVER_ROWS, SL_WHOLE);
  sl_await_operands(call);
  sl_cholesky_solve(&call->job, L, B);
  sl_return(call, SL_B, SL_WHOLE);
}

static scalift_status execute_factor(sl_call *call, char uplo, int *info) {
  call->run = factor;
  call->options.uplo = sl_option(call, "uplo", uplo, "LU");
  call->does_nothing = sl_is_empty(&call->matrices[SL_A]);
  sl_require_system(call);
  sl_require_info(call, info);
  return sl_execute(call);
}

scalift_status scalift_potrf(char uplo, scalift_matrix A, int *info) {
  sl_call call = {.name = __func__, .matrix_count = 1, .matrices = {A}, .cost = factor_cost(&A)};
  return execute_factor(&call, uplo, info);
}

scalift_status scalift_posv(char uplo, scalift_matrix A, scalift_matrix B, int *info) {
  sl_call call = {.name = __func__, .matrix_count = 2, .matrices = {A, B}};
  call.cost = sl_driver_cost(factor_cost(&A), (double)B.rows.count, (double)B.cols.count);
  return execute_factor(&call, uplo, info);
}

scalift_status scalift_potrs(char uplo, scalift_matrix A, scalift_matrix B) {
  sl_call call = {.name = __func__,
                  .run = solve,
                  .matrix_count = 2,
                  .matrices = {A, B},
                  .cost = sl_solve_cost((double)B.rows.count, (double)B.cols.count, 2, 1),
                  .does_nothing = sl_is_empty(&B)};
  call.options.uplo = sl_option(&call, "uplo", uplo, "LU");
  sl_require_system(&call);
  return sl_execute(&call);
}
