#include "algorithms/gemm.h"

#include "algorithms/local.h"
#include "api/arguments.h"
#include "api/place.h"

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

static sl_band read_of_c(const sl_call *call) {
  return sl_is_zero(call->beta) ? SL_NOTHING : SL_WHOLE;
}

static void run_without_product(sl_call *call) {
  sl_view C = sl_place(call, SL_C, 'N', SL_OVER_ROWS, read_of_c(call));
  sl_await_operands(call);
  sl_local_scale(&call->job, SL_UPDATE, call->beta, C);
  sl_return(call, SL_C, SL_WHOLE);
}

static void multiply(sl_call *call, int still, sl_view A, sl_view B, sl_view C) {
  if (still == SL_C) {
    sl_gemm_keeping_c(&call->job, call->alpha, A, B, call->beta, C);
  } else if (still == SL_A) {
    sl_gemm_keeping_a(&call->job, call->alpha, A, B, call->beta, C);
  } else {
    sl_gemm_keeping_a(&call->job, call->alpha, sl_transposed(B), sl_transposed(A), call->beta,
                      sl_transposed(C));
  }
}

static void run(sl_call *call) {
  /* What multiplies a still A or B is dealt across, so that the inner dimensions meet. */
  int still = sl_is_alone(&call->job) ? SL_C : largest(sizes_of(call));
  sl_view A = sl_place(call, SL_A, call->options.trans_a,
                       still == SL_B ? SL_OVER_COLS : SL_OVER_ROWS, SL_WHOLE);
  sl_view B = sl_place(call, SL_B, call->options.trans_b,
                       still == SL_A ? SL_OVER_COLS : SL_OVER_ROWS, SL_NOTHING);
  sl_view C = sl_place(call, SL_C, 'N', SL_OVER_ROWS, SL_NOTHING);
  sl_slabs of_b = sl_cut_slabs(call, B, 8), of_c = sl_cut_slabs(call, C, 8);
  for (int i = 0; i < of_c.count; i++) {
    sl_fetch_region(call, SL_B, SL_WHOLE, of_b.regions[i]);
    of_c.fetched[i] = sl_fetch_region(call, SL_C, read_of_c(call), of_c.regions[i]);
  }
  for (int i = 0; i < of_c.count; i++) {
    sl_await_fetch(call, of_c.fetched[i]);
    multiply(call, still, A, sl_slab_of(B, of_b.regions[i]), sl_slab_of(C, of_c.regions[i]));
    sl_return_region(call, SL_C, SL_WHOLE, of_c.regions[i]);
  }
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
  call.run = sizes_of(&call).k == 0 ? run_without_product : run;
  call.cost = cost_of(&call);
  call.does_nothing = sl_is_empty(&C) || (sizes_of(&call).k == 0 && sl_is_one(call.beta));
  return sl_execute(&call);
}
