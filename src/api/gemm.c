#include "algorithms/gemm.h"

#include "api/arguments.h"
#include "api/slabs.h"
#include "split/products.h"

typedef struct {
  double m, n, k;
} sizes;

static sizes sizes_of(const sl_call *call) {
  const scalift_matrix *A = &call->matrices[SL_A], *C = &call->matrices[SL_C];
  int64_t k = call->options.trans_a == 'N' ? A->cols.count : A->rows.count;
  return (sizes){(double)C->rows.count, (double)C->cols.count,
                 sl_is_zero(call->alpha) ? 0 : (double)k};
}

/* The operand that a team keeps still: the largest. */
static int largest(sizes s) {
  if (s.k <= s.m && s.k <= s.n) return SL_C;
  return s.n <= s.m ? SL_A : SL_B;
}

static int still_operand(const sl_call *call) {
  return sl_is_alone(&call->job) ? SL_C : largest(sizes_of(call));
}

static void multiply(sl_call *call, sl_view A, sl_view B, sl_scalar beta, sl_view C) {
  int still = still_operand(call);
  if (still == SL_C) {
    sl_gemm_keeping_c(&call->job, call->alpha, A, B, beta, C);
  } else if (still == SL_A) {
    sl_gemm_keeping_a(&call->job, call->alpha, A, B, beta, C);
  } else {
    sl_gemm_keeping_a(&call->job, call->alpha, sl_transposed(B), sl_transposed(A), beta,
                      sl_transposed(C));
  }
}

/* Fetches all of A. Returns the inner indices that it has multiplied. */
static int64_t start_in_panels(sl_call *call, sl_view A, sl_view B, sl_view C) {
  int64_t depth = sl_depth_in_panels(call, A.cols.extent);
  sl_slabs of_a = sl_cut_columns(call, sl_cols(A, 0, depth), SL_MOST_SLABS),
           of_b = sl_cut_rows(call, sl_rows(B, 0, depth), SL_MOST_SLABS);
  for (int i = 0; i < of_a.count; i++) {
    sl_fetch_region(call, SL_A, SL_WHOLE, of_a.regions[i]);
    of_b.fetched[i] = sl_fetch_region(call, SL_B, SL_WHOLE, of_b.regions[i]);
  }
  sl_fetch_region(call, SL_A, SL_WHOLE,
                  (sl_region){0, depth, A.rows.extent, A.cols.extent - depth});
  for (int i = 0; i < of_a.count; i++) {
    sl_await_fetch(call, of_b.fetched[i]);
    multiply(call, sl_slab_of(A, of_a.regions[i]), sl_slab_of(B, of_b.regions[i]),
             i > 0 ? SL_ONE : SL_ZERO, C);
  }
  return depth;
}

static void run(sl_call *call) {
  /* What multiplies a still A or B is dealt across, so that the inner dimensions meet. */
  int still = still_operand(call);
  sl_view A = sl_place(call, SL_A, call->options.trans_a,
                       still == SL_B ? SL_OVER_COLS : SL_OVER_ROWS, SL_NOTHING);
  sl_view B = sl_place(call, SL_B, call->options.trans_b,
                       still == SL_A ? SL_OVER_COLS : SL_OVER_ROWS, SL_NOTHING);
  sl_view C = sl_place(call, SL_C, 'N', SL_OVER_ROWS, SL_NOTHING);
  sl_multiply_in_slabs(call, multiply, start_in_panels(call, A, B, C), A, B, C);
}

static void run_in_blocks(sl_call *call) {
  sl_split_gemm(call->split, call->alpha, sl_held_operand(call, SL_A, call->options.trans_a),
                sl_held_operand(call, SL_B, call->options.trans_b), call->beta,
                sl_held_operand(call, SL_C, 'N'));
}

static sl_cost cost_of(const sl_call *call) {
  sizes s = sizes_of(call);
  int still = largest(s);
  double inputs = (s.m + s.n) * s.k, output = s.m * s.n;
  return (sl_cost){.flops = 2 * s.m * s.n * s.k,
                   .placed = inputs + (sl_is_zero(call->beta) ? 0 : output),
                   .returned = output,
                   .held = inputs + output,
                   .rows = still == SL_B ? s.k : s.m,
                   .cols = still == SL_A ? s.k : s.n,
                   .depth = still == SL_C   ? s.k
                            : still == SL_A ? s.n
                                            : s.m};
}

scalift_status scalift_gemm(char trans_a, char trans_b, scalift_scalar alpha, scalift_matrix A,
                            scalift_matrix B, scalift_scalar beta, scalift_matrix C) {
  sl_call call = {.name = __func__, .matrix_count = 3, .matrices = {A, B, C}};
  bool plain_a = (call.options.trans_a = sl_option(&call, "trans_a", trans_a, "NTC")) == 'N';
  bool plain_b = (call.options.trans_b = sl_option(&call, "trans_b", trans_b, "NTC")) == 'N';
  sl_require(&call, (plain_a ? A.rows : A.cols).count == C.rows.count,
             "op(A) must have as many rows as C");
  sl_require(&call, (plain_b ? B.cols : B.rows).count == C.cols.count,
             "op(B) must have as many columns as C");
  sl_require(&call, (plain_a ? A.cols : A.rows).count == (plain_b ? B.rows : B.cols).count,
             "op(A) must have as many columns as op(B) has rows");
  call.alpha = sl_scalar_of(&call, alpha);
  call.beta = sl_scalar_of(&call, beta);
  call.run = run;
  call.run_in_blocks = run_in_blocks;
  call.cost = cost_of(&call);
  sl_allow_for_no_product(&call, sizes_of(&call).k == 0);
  return sl_execute(&call);
}
