#include "algorithms/symmetric.h"
#include "api/arguments.h"
#include "api/place.h"
#include "split/products.h"

static void run(sl_call *call) {
  int output = call->matrix_count - 1;
  sl_rank_update update = {call->options.symmetry, call->alpha, call->beta,
                           .has_b = output == SL_C};
  sl_view A = sl_place(call, SL_A, call->options.trans_a, SL_OVER_ROWS, SL_WHOLE);
  sl_view B =
      update.has_b ? sl_place(call, SL_B, call->options.trans_a, SL_OVER_ROWS, SL_WHOLE) : A;
  sl_view C = sl_place_as_lower(call, output, SL_NOTHING);
  sl_slabs slabs =
      sl_fetch_slabs(call, output, sl_is_zero(call->beta) ? SL_NOTHING : sl_stored_band(call), 8);
  for (int i = 0; i < slabs.count; i++) {
    int64_t first = slabs.regions[i].col;
    update.A = sl_rows_from(A, first);
    update.B = sl_rows_from(B, first);
    sl_await_fetch(call, slabs.fetched[i]);
    sl_rank_k(&call->job, update, sl_rows_from(sl_slab_of(C, slabs.regions[i]), first));
    sl_return_region(call, output, sl_stored_band(call), slabs.regions[i]);
  }
}

static void run_in_blocks(sl_call *call) {
  int output = call->matrix_count - 1;
  sl_held A = sl_held_operand(call, SL_A, call->options.trans_a),
          B = sl_held_operand(call, SL_B, call->options.trans_a);
  sl_split_rank_k(call->split, call->alpha, A, output == SL_C ? &B : NULL, call->beta,
                  sl_held_as_lower(call, output));
}

static sl_cost cost_of(const sl_call *call, double n, double k) {
  double depth = k * (call->matrix_count - 1), output = n * n / 2;
  return (sl_cost){.flops = n * n * depth,
                   .placed = n * depth + (sl_is_zero(call->beta) ? 0 : output),
                   .returned = output,
                   .held = n * (n + depth),
                   .rows = n,
                   .cols = n,
                   .depth = depth};
}

static scalift_status execute(sl_call *call, sl_symmetry symmetry, char uplo, char trans,
                              scalift_scalar alpha, scalift_scalar beta) {
  const scalift_matrix *A = &call->matrices[SL_A], *B = &call->matrices[call->matrix_count - 2],
                       *C = B + 1;
  const char *transposes = !sl_is_complex(sl_type_of(call)) ? "NTC"
                           : symmetry == SL_HERMITIAN       ? "NC"
                                                            : "NT";
  call->options.symmetry = symmetry;
  call->options.uplo = sl_option(call, "uplo", uplo, "LU");
  bool plain = (call->options.trans_a = sl_option(call, "trans", trans, transposes)) == 'N';
  int64_t n = (plain ? A->rows : A->cols).count, k = (plain ? A->cols : A->rows).count;
  sl_require(call, C->rows.count == n && C->cols.count == n,
             "C must be square, with as many rows as op(A)");
  sl_require(call, B->rows.count == A->rows.count && B->cols.count == A->cols.count,
             "A and B must have one size");
  call->alpha = sl_scalar_of(call, alpha);
  call->beta = sl_scalar_of(call, beta);
  if (sl_is_zero(call->alpha)) k = 0;
  call->run = run;
  call->run_in_blocks = run_in_blocks;
  call->cost = cost_of(call, (double)n, (double)k);
  call->output_is_triangle = true;
  sl_allow_for_no_product(call, k == 0);
  return sl_execute(call);
}

scalift_status scalift_syrk(char uplo, char trans, scalift_scalar alpha, scalift_matrix A,
                            scalift_scalar beta, scalift_matrix C) {
  sl_call call = {.name = __func__, .letters = "AC", .matrix_count = 2, .matrices = {A, C}};
  return execute(&call, SL_SYMMETRIC, uplo, trans, alpha, beta);
}

scalift_status scalift_herk(char uplo, char trans, double alpha, scalift_matrix A, double beta,
                            scalift_matrix C) {
  sl_call call = {.name = __func__, .letters = "AC", .matrix_count = 2, .matrices = {A, C}};
  return execute(&call, SL_HERMITIAN, uplo, trans, alpha, beta);
}

scalift_status scalift_syr2k(char uplo, char trans, scalift_scalar alpha, scalift_matrix A,
                             scalift_matrix B, scalift_scalar beta, scalift_matrix C) {
  sl_call call = {.name = __func__, .matrix_count = 3, .matrices = {A, B, C}};
  return execute(&call, SL_SYMMETRIC, uplo, trans, alpha, beta);
}

scalift_status scalift_her2k(char uplo, char trans, scalift_scalar alpha, scalift_matrix A,
                             scalift_matrix B, double beta, scalift_matrix C) {
  sl_call call = {.name = __func__, .matrix_count = 3, .matrices = {A, B, C}};
  return execute(&call, SL_HERMITIAN, uplo, trans, alpha, beta);
}
